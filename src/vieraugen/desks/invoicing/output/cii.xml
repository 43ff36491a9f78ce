<?xml version="1.0" encoding="UTF-8"?>
{% macro optional(tag, value) %}{% if value %}<ram:{{ tag }}>{{ value }}</ram:{{ tag }}>{% endif %}{% endmacro %}
{% macro day(value, prefix="udt") %}<{{ prefix }}:DateTimeString format="102">{{ value.strftime("%Y%m%d") }}</{{ prefix }}:DateTimeString>{% endmacro %}
{% macro address(party) -%}
        <ram:PostalTradeAddress>
          {{ optional("PostcodeCode", party.postcode) }}
          {{ optional("LineOne", party.street) }}
          {{ optional("CityName", party.city) }}
          <ram:CountryID>{{ party.country }}</ram:CountryID>
        </ram:PostalTradeAddress>
{%- endmacro %}
{% macro tax(category, rate) -%}
          <ram:TypeCode>VAT</ram:TypeCode>
          <ram:CategoryCode>{{ category }}</ram:CategoryCode>
          {#- BR-O-05, BR-O-06: what is not subject to VAT has no rate, not even zero. #}
          {% if category != "O" %}

          <ram:RateApplicablePercent>{{ rate }}</ram:RateApplicablePercent>
          {%- endif %}
{% endmacro %}
<rsm:CrossIndustryInvoice xmlns:rsm="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100" xmlns:ram="urn:un:unece:uncefact:data:standard:ReusableAggregateBusinessInformationEntity:100" xmlns:qdt="urn:un:unece:uncefact:data:standard:QualifiedDataType:100" xmlns:udt="urn:un:unece:uncefact:data:standard:UnqualifiedDataType:100">
  <rsm:ExchangedDocumentContext>
    {% if process %}
    <ram:BusinessProcessSpecifiedDocumentContextParameter><ram:ID>{{ process }}</ram:ID></ram:BusinessProcessSpecifiedDocumentContextParameter>
    {% endif %}
    <ram:GuidelineSpecifiedDocumentContextParameter><ram:ID>{{ specification }}</ram:ID></ram:GuidelineSpecifiedDocumentContextParameter>
  </rsm:ExchangedDocumentContext>
  <rsm:ExchangedDocument>
    <ram:ID>{{ invoice.number }}</ram:ID>
    <ram:TypeCode>{{ type_code }}</ram:TypeCode>
    <ram:IssueDateTime>{{ day(invoice.issue_date) }}</ram:IssueDateTime>
    {% for note in notes %}
    <ram:IncludedNote><ram:Content>{{ note }}</ram:Content></ram:IncludedNote>
    {% endfor %}
  </rsm:ExchangedDocument>
  <rsm:SupplyChainTradeTransaction>
    {% for line in invoice.lines %}
    {% set name, _, details = line.description.partition("\n") %}
    <ram:IncludedSupplyChainTradeLineItem>
      <ram:AssociatedDocumentLineDocument><ram:LineID>{{ loop.index }}</ram:LineID></ram:AssociatedDocumentLineDocument>
      <ram:SpecifiedTradeProduct>
        <ram:Name>{{ name }}</ram:Name>
        {% if details %}
        <ram:Description>{{ details }}</ram:Description>
        {% endif %}
      </ram:SpecifiedTradeProduct>
      <ram:SpecifiedLineTradeAgreement>
        <ram:NetPriceProductTradePrice><ram:ChargeAmount>{{ line.unit_price }}</ram:ChargeAmount></ram:NetPriceProductTradePrice>
      </ram:SpecifiedLineTradeAgreement>
      <ram:SpecifiedLineTradeDelivery>
        <ram:BilledQuantity unitCode="{{ line.unit | unit_code }}">{{ line.quantity }}</ram:BilledQuantity>
      </ram:SpecifiedLineTradeDelivery>
      <ram:SpecifiedLineTradeSettlement>
        <ram:ApplicableTradeTax>
          {{ tax(line.category, line.vat_rate) }}
        </ram:ApplicableTradeTax>
        {% if line.discount %}
        <ram:SpecifiedTradeAllowanceCharge>
          <ram:ChargeIndicator><udt:Indicator>false</udt:Indicator></ram:ChargeIndicator>
          <ram:CalculationPercent>{{ line.discount_percent }}</ram:CalculationPercent>
          <ram:BasisAmount>{{ line.net + line.discount }}</ram:BasisAmount>
          <ram:ActualAmount>{{ line.discount }}</ram:ActualAmount>
          <ram:Reason>{{ discount_reason }}</ram:Reason>
        </ram:SpecifiedTradeAllowanceCharge>
        {% endif %}
        <ram:SpecifiedTradeSettlementLineMonetarySummation>
          <ram:LineTotalAmount>{{ line.net }}</ram:LineTotalAmount>
        </ram:SpecifiedTradeSettlementLineMonetarySummation>
      </ram:SpecifiedLineTradeSettlement>
    </ram:IncludedSupplyChainTradeLineItem>
    {% endfor %}
    <ram:ApplicableHeaderTradeAgreement>
      {{ optional("BuyerReference", invoice.buyer_reference) }}
      <ram:SellerTradeParty>
        {{ optional("ID", seller_id) }}
        <ram:Name>{{ seller.name }}</ram:Name>
        {{ optional("Description", legal_details) }}
        <ram:DefinedTradeContact>
          <ram:PersonName>{{ seller.contact_person or seller.name }}</ram:PersonName>
          {% if seller.phone %}
          <ram:TelephoneUniversalCommunication><ram:CompleteNumber>{{ seller.phone }}</ram:CompleteNumber></ram:TelephoneUniversalCommunication>
          {% endif %}
          {% if seller.email %}
          <ram:EmailURIUniversalCommunication><ram:URIID>{{ seller.email }}</ram:URIID></ram:EmailURIUniversalCommunication>
          {% endif %}
        </ram:DefinedTradeContact>
        {{ address(seller) }}
        {% if seller.email %}
        <ram:URIUniversalCommunication><ram:URIID schemeID="EM">{{ seller.email }}</ram:URIID></ram:URIUniversalCommunication>
        {% endif %}
        {% if seller_vat_id %}
        <ram:SpecifiedTaxRegistration><ram:ID schemeID="VA">{{ seller_vat_id }}</ram:ID></ram:SpecifiedTaxRegistration>
        {% endif %}
        {% if seller.tax_number %}
        <ram:SpecifiedTaxRegistration><ram:ID schemeID="FC">{{ seller.tax_number }}</ram:ID></ram:SpecifiedTaxRegistration>
        {% endif %}
      </ram:SellerTradeParty>
      <ram:BuyerTradeParty>
        {{ optional("ID", buyer.customer_number) }}
        <ram:Name>{{ buyer.name }}</ram:Name>
        {% if buyer.contact_person %}
        <ram:DefinedTradeContact><ram:PersonName>{{ buyer.contact_person }}</ram:PersonName></ram:DefinedTradeContact>
        {% endif %}
        {{ address(buyer) }}
        {% if buyer_endpoint[1] %}
        <ram:URIUniversalCommunication><ram:URIID schemeID="{{ buyer_endpoint[0] }}">{{ buyer_endpoint[1] }}</ram:URIID></ram:URIUniversalCommunication>
        {% endif %}
        {% if buyer_vat_id %}
        <ram:SpecifiedTaxRegistration><ram:ID schemeID="VA">{{ buyer_vat_id }}</ram:ID></ram:SpecifiedTaxRegistration>
        {% endif %}
      </ram:BuyerTradeParty>
      {% if invoice.order_number %}
      <ram:BuyerOrderReferencedDocument><ram:IssuerAssignedID>{{ invoice.order_number }}</ram:IssuerAssignedID></ram:BuyerOrderReferencedDocument>
      {% endif %}
    </ram:ApplicableHeaderTradeAgreement>
    <ram:ApplicableHeaderTradeDelivery>
      {# BR-IC-12: a supply within the EU names the country that it went to. #}
      {% if invoice.vat_case == "intra_eu" %}
      <ram:ShipToTradeParty>
        <ram:Name>{{ buyer.name }}</ram:Name>
        {{ address(buyer) }}
      </ram:ShipToTradeParty>
      {% endif %}
      <ram:ActualDeliverySupplyChainEvent>
        <ram:OccurrenceDateTime>{{ day(invoice.supply_end or invoice.supply_date) }}</ram:OccurrenceDateTime>
      </ram:ActualDeliverySupplyChainEvent>
    </ram:ApplicableHeaderTradeDelivery>
    <ram:ApplicableHeaderTradeSettlement>
      <ram:PaymentReference>{{ invoice.number }}</ram:PaymentReference>
      <ram:InvoiceCurrencyCode>{{ invoice.currency }}</ram:InvoiceCurrencyCode>
      <ram:SpecifiedTradeSettlementPaymentMeans>
        <ram:TypeCode>{{ payment_means }}</ram:TypeCode>
        {% if iban %}
        <ram:PayeePartyCreditorFinancialAccount>
          <ram:IBANID>{{ iban }}</ram:IBANID>
          <ram:AccountName>{{ seller.name }}</ram:AccountName>
        </ram:PayeePartyCreditorFinancialAccount>
        {% if seller.bic %}
        <ram:PayeeSpecifiedCreditorFinancialInstitution><ram:BICID>{{ seller.bic }}</ram:BICID></ram:PayeeSpecifiedCreditorFinancialInstitution>
        {% endif %}
        {% endif %}
      </ram:SpecifiedTradeSettlementPaymentMeans>
      {% for share in invoice.vat %}
      <ram:ApplicableTradeTax>
        <ram:CalculatedAmount>{{ share.vat }}</ram:CalculatedAmount>
        <ram:TypeCode>VAT</ram:TypeCode>
        {% if share.category not in ("S", "Z") %}
        {{ optional("ExemptionReason", invoice.exemption_reason) }}
        {% endif %}
        <ram:BasisAmount>{{ share.net }}</ram:BasisAmount>
        <ram:CategoryCode>{{ share.category }}</ram:CategoryCode>
        {% if share.category in exemption_codes %}
        <ram:ExemptionReasonCode>{{ exemption_codes[share.category] }}</ram:ExemptionReasonCode>
        {% endif %}
        {# BR-DE-14: XRechnung wants a rate here for category O too. #}
        {% if share.category != "O" or xrechnung %}
        <ram:RateApplicablePercent>{{ share.rate }}</ram:RateApplicablePercent>
        {% endif %}
      </ram:ApplicableTradeTax>
      {% endfor %}
      {% if invoice.supply_end %}
      <ram:BillingSpecifiedPeriod>
        <ram:StartDateTime>{{ day(invoice.supply_date) }}</ram:StartDateTime>
        <ram:EndDateTime>{{ day(invoice.supply_end) }}</ram:EndDateTime>
      </ram:BillingSpecifiedPeriod>
      {% endif %}
      {% for share in invoice.vat if share.discount %}
      <ram:SpecifiedTradeAllowanceCharge>
        <ram:ChargeIndicator><udt:Indicator>false</udt:Indicator></ram:ChargeIndicator>
        <ram:ActualAmount>{{ share.discount }}</ram:ActualAmount>
        <ram:Reason>{{ discount_reason }}</ram:Reason>
        <ram:CategoryTradeTax>
          {{ tax(share.category, share.rate) }}
        </ram:CategoryTradeTax>
      </ram:SpecifiedTradeAllowanceCharge>
      {% endfor %}
      <ram:SpecifiedTradePaymentTerms>
        <ram:Description>{{ terms }}</ram:Description>
        {% if not invoice.credits %}
        <ram:DueDateDateTime>{{ day(invoice.due_date) }}</ram:DueDateDateTime>
        {% endif %}
      </ram:SpecifiedTradePaymentTerms>
      <ram:SpecifiedTradeSettlementHeaderMonetarySummation>
        <ram:LineTotalAmount>{{ invoice.total_net + invoice.discount }}</ram:LineTotalAmount>
        {% if invoice.discount %}
        <ram:AllowanceTotalAmount>{{ invoice.discount }}</ram:AllowanceTotalAmount>
        {% endif %}
        <ram:TaxBasisTotalAmount>{{ invoice.total_net }}</ram:TaxBasisTotalAmount>
        <ram:TaxTotalAmount currencyID="{{ invoice.currency }}">{{ invoice.total_vat }}</ram:TaxTotalAmount>
        {% if invoice.rounding %}
        <ram:RoundingAmount>{{ invoice.rounding }}</ram:RoundingAmount>
        {% endif %}
        <ram:GrandTotalAmount>{{ invoice.total_gross }}</ram:GrandTotalAmount>
        <ram:DuePayableAmount>{{ invoice.amount_due }}</ram:DuePayableAmount>
      </ram:SpecifiedTradeSettlementHeaderMonetarySummation>
      {# CII D16B, which XRechnung uses, holds one preceding invoice (BT-25). The lines name all. #}
      {% for earlier in preceding[:1 if xrechnung else none] %}
      <ram:InvoiceReferencedDocument>
        <ram:IssuerAssignedID>{{ earlier.number }}</ram:IssuerAssignedID>
        <ram:FormattedIssueDateTime>{{ day(earlier.issue_date, "qdt") }}</ram:FormattedIssueDateTime>
      </ram:InvoiceReferencedDocument>
      {% endfor %}
    </ram:ApplicableHeaderTradeSettlement>
  </rsm:SupplyChainTradeTransaction>
</rsm:CrossIndustryInvoice>
