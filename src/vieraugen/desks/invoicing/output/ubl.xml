<?xml version="1.0" encoding="UTF-8"?>
{% set root = "CreditNote" if invoice.credits else "Invoice" %}
{% macro optional(tag, value) %}{% if value %}<cbc:{{ tag }}>{{ value }}</cbc:{{ tag }}>{% endif %}{% endmacro %}
{% macro amount(tag, value) %}<cbc:{{ tag }} currencyID="{{ invoice.currency }}">{{ value }}</cbc:{{ tag }}>{% endmacro %}
{% macro address(party) -%}
        {{ optional("StreetName", party.street) }}
        {{ optional("CityName", party.city) }}
        {{ optional("PostalZone", party.postcode) }}
        <cac:Country><cbc:IdentificationCode>{{ party.country }}</cbc:IdentificationCode></cac:Country>
{%- endmacro %}
{% macro registration(id, scheme) -%}
      <cac:PartyTaxScheme>
        <cbc:CompanyID>{{ id }}</cbc:CompanyID>
        <cac:TaxScheme><cbc:ID>{{ scheme }}</cbc:ID></cac:TaxScheme>
      </cac:PartyTaxScheme>
{%- endmacro %}
{% macro tax(category, rate) -%}
        <cbc:ID>{{ category }}</cbc:ID>
        {# BR-O-05, BR-O-06: what is not subject to VAT has no rate, not even zero. #}
        {% if category != "O" %}
        <cbc:Percent>{{ rate }}</cbc:Percent>
        {% endif %}
        <cac:TaxScheme><cbc:ID>VAT</cbc:ID></cac:TaxScheme>
{%- endmacro %}
<{{ root }} xmlns="urn:oasis:names:specification:ubl:schema:xsd:{{ root }}-2" xmlns:cac="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2" xmlns:cbc="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
  <cbc:CustomizationID>{{ specification }}</cbc:CustomizationID>
  <cbc:ProfileID>{{ process }}</cbc:ProfileID>
  <cbc:ID>{{ invoice.number }}</cbc:ID>
  <cbc:IssueDate>{{ invoice.issue_date }}</cbc:IssueDate>
  {% if not invoice.credits %}
  <cbc:DueDate>{{ invoice.due_date }}</cbc:DueDate>
  {% endif %}
  <cbc:{{ root }}TypeCode>{{ type_code }}</cbc:{{ root }}TypeCode>
  {% for note in notes %}
  {# BR-CL-08 reads three characters between two # signs as a subject code, so the code is given. #}
  <cbc:Note>{{ "#AAI#" if "#" in note }}{{ note }}</cbc:Note>
  {% endfor %}
  <cbc:DocumentCurrencyCode>{{ invoice.currency }}</cbc:DocumentCurrencyCode>
  {{ optional("BuyerReference", invoice.buyer_reference) }}
  {% if invoice.supply_end %}
  <cac:InvoicePeriod>
    <cbc:StartDate>{{ invoice.supply_date }}</cbc:StartDate>
    <cbc:EndDate>{{ invoice.supply_end }}</cbc:EndDate>
  </cac:InvoicePeriod>
  {% endif %}
  {% if invoice.order_number %}
  <cac:OrderReference><cbc:ID>{{ invoice.order_number }}</cbc:ID></cac:OrderReference>
  {% endif %}
  {% for earlier in preceding %}
  <cac:BillingReference>
    <cac:InvoiceDocumentReference>
      <cbc:ID>{{ earlier.number }}</cbc:ID>
      <cbc:IssueDate>{{ earlier.issue_date }}</cbc:IssueDate>
    </cac:InvoiceDocumentReference>
  </cac:BillingReference>
  {% endfor %}
  <cac:AccountingSupplierParty>
    <cac:Party>
      {% if seller.email %}
      <cbc:EndpointID schemeID="EM">{{ seller.email }}</cbc:EndpointID>
      {% endif %}
      {% if seller_id %}
      <cac:PartyIdentification><cbc:ID>{{ seller_id }}</cbc:ID></cac:PartyIdentification>
      {% endif %}
      <cac:PostalAddress>
        {{ address(seller) }}
      </cac:PostalAddress>
      {% if seller_vat_id %}
      {{ registration(seller_vat_id, "VAT") }}
      {% endif %}
      {% if seller.tax_number %}
      {{ registration(seller.tax_number, "FC") }}
      {% endif %}
      <cac:PartyLegalEntity>
        <cbc:RegistrationName>{{ seller.name }}</cbc:RegistrationName>
        {{ optional("CompanyLegalForm", legal_details) }}
      </cac:PartyLegalEntity>
      <cac:Contact>
        <cbc:Name>{{ seller.contact_person or seller.name }}</cbc:Name>
        {{ optional("Telephone", seller.phone) }}
        {{ optional("ElectronicMail", seller.email) }}
      </cac:Contact>
    </cac:Party>
  </cac:AccountingSupplierParty>
  <cac:AccountingCustomerParty>
    <cac:Party>
      {% if buyer_endpoint[1] %}
      <cbc:EndpointID schemeID="{{ buyer_endpoint[0] }}">{{ buyer_endpoint[1] }}</cbc:EndpointID>
      {% endif %}
      {% if buyer.customer_number %}
      <cac:PartyIdentification><cbc:ID>{{ buyer.customer_number }}</cbc:ID></cac:PartyIdentification>
      {% endif %}
      <cac:PostalAddress>
        {{ address(buyer) }}
      </cac:PostalAddress>
      {% if buyer_vat_id %}
      {{ registration(buyer_vat_id, "VAT") }}
      {% endif %}
      <cac:PartyLegalEntity><cbc:RegistrationName>{{ buyer.name }}</cbc:RegistrationName></cac:PartyLegalEntity>
      {% if buyer.contact_person %}
      <cac:Contact><cbc:Name>{{ buyer.contact_person }}</cbc:Name></cac:Contact>
      {% endif %}
    </cac:Party>
  </cac:AccountingCustomerParty>
  <cac:Delivery>
    <cbc:ActualDeliveryDate>{{ invoice.supply_end or invoice.supply_date }}</cbc:ActualDeliveryDate>
    {# BR-IC-12: a supply within the EU names the country that it went to. #}
    {% if invoice.vat_case == "intra_eu" %}
    <cac:DeliveryLocation>
      <cac:Address>
        {{ address(buyer) }}
      </cac:Address>
    </cac:DeliveryLocation>
    {% endif %}
  </cac:Delivery>
  <cac:PaymentMeans>
    <cbc:PaymentMeansCode>{{ payment_means }}</cbc:PaymentMeansCode>
    <cbc:PaymentID>{{ invoice.number }}</cbc:PaymentID>
    {% if iban %}
    <cac:PayeeFinancialAccount>
      <cbc:ID>{{ iban }}</cbc:ID>
      <cbc:Name>{{ seller.name }}</cbc:Name>
      {% if seller.bic %}
      <cac:FinancialInstitutionBranch><cbc:ID>{{ seller.bic }}</cbc:ID></cac:FinancialInstitutionBranch>
      {% endif %}
    </cac:PayeeFinancialAccount>
    {% endif %}
  </cac:PaymentMeans>
  <cac:PaymentTerms><cbc:Note>{{ terms }}</cbc:Note></cac:PaymentTerms>
  {% for share in invoice.vat if share.discount %}
  <cac:AllowanceCharge>
    <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
    <cbc:AllowanceChargeReason>{{ discount_reason }}</cbc:AllowanceChargeReason>
    {{ amount("Amount", share.discount) }}
    <cac:TaxCategory>
        {{ tax(share.category, share.rate) }}
    </cac:TaxCategory>
  </cac:AllowanceCharge>
  {% endfor %}
  <cac:TaxTotal>
    {{ amount("TaxAmount", invoice.total_vat) }}
    {% for share in invoice.vat %}
    <cac:TaxSubtotal>
      {{ amount("TaxableAmount", share.net) }}
      {{ amount("TaxAmount", share.vat) }}
      <cac:TaxCategory>
        <cbc:ID>{{ share.category }}</cbc:ID>
        {# BR-DE-14: XRechnung wants a rate here for category O too. #}
        <cbc:Percent>{{ share.rate }}</cbc:Percent>
        {% if share.category in exemption_codes %}
        <cbc:TaxExemptionReasonCode>{{ exemption_codes[share.category] }}</cbc:TaxExemptionReasonCode>
        {% endif %}
        {% if share.category not in ("S", "Z") %}
        {{ optional("TaxExemptionReason", invoice.exemption_reason) }}
        {% endif %}
        <cac:TaxScheme><cbc:ID>VAT</cbc:ID></cac:TaxScheme>
      </cac:TaxCategory>
    </cac:TaxSubtotal>
    {% endfor %}
  </cac:TaxTotal>
  <cac:LegalMonetaryTotal>
    {{ amount("LineExtensionAmount", invoice.total_net + invoice.discount) }}
    {{ amount("TaxExclusiveAmount", invoice.total_net) }}
    {{ amount("TaxInclusiveAmount", invoice.total_gross) }}
    {% if invoice.discount %}
    {{ amount("AllowanceTotalAmount", invoice.discount) }}
    {% endif %}
    {% if invoice.rounding %}
    {{ amount("PayableRoundingAmount", invoice.rounding) }}
    {% endif %}
    {{ amount("PayableAmount", invoice.amount_due) }}
  </cac:LegalMonetaryTotal>
  {% set quantity = "CreditedQuantity" if invoice.credits else "InvoicedQuantity" %}
  {% for line in invoice.lines %}
  {% set name, _, details = line.description.partition("\n") %}
  <cac:{{ root }}Line>
    <cbc:ID>{{ loop.index }}</cbc:ID>
    <cbc:{{ quantity }} unitCode="{{ line.unit | unit_code }}">{{ line.quantity }}</cbc:{{ quantity }}>
    {{ amount("LineExtensionAmount", line.net) }}
    {% if line.discount %}
    <cac:AllowanceCharge>
      <cbc:ChargeIndicator>false</cbc:ChargeIndicator>
      <cbc:AllowanceChargeReason>{{ discount_reason }}</cbc:AllowanceChargeReason>
      <cbc:MultiplierFactorNumeric>{{ line.discount_percent }}</cbc:MultiplierFactorNumeric>
      {{ amount("Amount", line.discount) }}
      {{ amount("BaseAmount", line.net + line.discount) }}
    </cac:AllowanceCharge>
    {% endif %}
    <cac:Item>
      {% if details %}
      <cbc:Description>{{ details }}</cbc:Description>
      {% endif %}
      <cbc:Name>{{ name }}</cbc:Name>
      <cac:ClassifiedTaxCategory>
        {{ tax(line.category, line.vat_rate) }}
      </cac:ClassifiedTaxCategory>
    </cac:Item>
    <cac:Price>{{ amount("PriceAmount", line.unit_price) }}</cac:Price>
  </cac:{{ root }}Line>
  {% endfor %}
</{{ root }}>
