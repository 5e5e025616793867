import importlib
import re
from pathlib import Path

import pytest

import weatherwyze
from weatherwyze.settings import PREFIX, FromEnvironment, SettingsError
from weatherwyze.watching.background import check_background_settings

ROOT = Path(weatherwyze.__file__).parents[1]


def test_the_operations_page_lists_every_setting_and_no_other():
    for path in (ROOT / "weatherwyze").rglob("*.py"):
        if "FromEnvironment" in path.read_text(encoding="utf-8"):
            importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    settings = [
        PREFIX + name.upper() for cls in FromEnvironment.__subclasses__() for name in cls.model_fields
    ]
    page = (ROOT / "docs/operations.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^\| `(WEATHERWYZE_\w+)` \|", page, re.MULTILINE)) == sorted(set(settings))


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("WEATHERWYZE_NOTIFY_URLS", "nonsense://hunter2@example.com", "WEATHERWYZE_NOTIFY_URLS"),
        ("WEATHERWYZE_DATAVERSE_CLIENT_SECRET", "hunter2", "WEATHERWYZE_DATAVERSE_URL"),
    ],
)
def test_bad_background_settings_are_refused_without_their_values(monkeypatch, name, value, named):
    monkeypatch.setenv(name, value)
    with pytest.raises(SettingsError, match=named) as refusal:
        check_background_settings()
    assert "hunter2" not in str(refusal.value)
