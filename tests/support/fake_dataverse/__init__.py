"""A strict Dataverse and Microsoft Entra on 127.0.0.1. It imports nothing from the code that it tests."""
