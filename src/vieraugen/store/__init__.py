"""The database: schema, migrations, transactions, leases and durable jobs."""
