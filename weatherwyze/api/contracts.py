"""Writes the OpenAPI document and the connector: python -m weatherwyze.api.contracts FOLDER"""

import argparse
import asyncio
import json
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory

from weatherwyze.api.app import create_api
from weatherwyze.api.connector import connector_of
from weatherwyze.demo.service import open_demo


async def contract_files() -> dict[str, str]:
    """Each file's text, by its name."""
    with TemporaryDirectory() as folder:
        async with aclosing(open_demo(Path(folder))) as service:
            openapi = create_api(service).openapi()
    documents = {"openapi.json": openapi, "connector.swagger.json": connector_of(openapi)}
    return {name: json.dumps(each, indent=2, ensure_ascii=False) + "\n" for name, each in documents.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in asyncio.run(contract_files()).items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
