import pytest

from weatherwyze.text.typed_coordinates import read_coordinates


@pytest.mark.parametrize(
    "text",
    [
        *("42.33, -83.05", "(42.33, -83.05)", "[42.33,-83.05]", "42.33 −83.05", "+42.33°; -83.05°"),
        *("42.33 N, 83.05 W", "42.33° n 83.05° w", "N42.33 W83.05", "42.33N83.05W", "83.05 W, 42.33 N"),
        *("42.33 N, -83.05", "42.33 N, -83.05 W", "42,33 N 83,05 O", "42,33,-83,05", "42,33 -83,05"),
        *("42°19'48\"N 83°03'00\"W", "42° 19′ 48″ N, 83° 3′ W", "N 42 19.8 W 83 3", "42 19 48 N 83 3 0 W"),
        *("42°19'48\", -83°3'", "Lat: 42.33, Long: -83.05", "(latitude 42.33 longitude -83.05)"),
    ],
)
def test_every_spelling_gives_the_same_place(text):
    assert read_coordinates(text) == (42.33, -83.05)


@pytest.mark.parametrize(
    "text",
    [
        *("", "48226", "48226-1234", "N0E 1W0", "42.33", "42,33", "42,33 N", "83,05 W", "42,83,05"),
        *("-42.33 N, 83.05 W", "42.33 N, +83.05 W", "42.33 N, 83.05", "42.33 N, 83.05 S", "42.33 W, 83.05 E"),
        *("42°61'N 83°3'W", "42.5°19'N 83°3'W", "42 19 -83 3", "142, -83", "42, -183", "42.33, -83.05, 200"),
    ],
)
def test_what_could_be_misread_is_refused(text):
    assert read_coordinates(text) is None
