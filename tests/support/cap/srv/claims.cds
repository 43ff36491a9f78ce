@requires: 'authenticated-user'
service ClaimsService {
  entity Claims {
    key ID         : Integer;
    claim_number   : String(40);
    status         : String(20);
    claimant_name  : String(100);
    estimated_cost : Decimal(15, 2);
    reportedOn     : Date;
    totalLoss      : Boolean;
  }
}
