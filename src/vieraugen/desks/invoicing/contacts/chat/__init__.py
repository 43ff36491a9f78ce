"""The tools with which `crm_agent` looks up, changes and writes to contacts."""
