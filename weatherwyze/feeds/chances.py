"""How a hazard's words and a forecast's probability make one chance, in both countries."""

Range = tuple[float, float]  # in percent


def counted_chance(words: Range, probability: float | None, likeliest: Range | None = None) -> float:
    """The top of the words' range, unless the probability lies in it or is worse.

    Give `likeliest`, the range of the likeliest precipitation named, when the probability is that of
    precipitation and not the hazard's own.
    """
    if probability is None or probability < words[0]:
        return words[1]
    # Taking the worse every time would make "rain, with a slight chance of thunder" 90 % thunder.
    if likeliest and likeliest[1] > words[1]:
        return min(probability, words[1])
    return probability
