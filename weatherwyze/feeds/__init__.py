"""The weather services. Nothing after this package knows a country's formats."""
