"""Rewords the loader's refusals, which speak English and TOML, for someone who is filling in a form."""

import re

from weatherwyze.text.catalogue import Translatable
from weatherwyze.web.policy_words import Words

# A refusal that matches none of these is shown as the loader wrote it.
_REWORDED = {
    r'^".*" already belongs to (?P<section>\w+)\.(?P<owner>.+)\. Keep one': Translatable(
        "One of these names already belongs to {owner}. A name can have only one owner."
    ),
    r"is not a number with a unit": Translatable("Enter a number, such as 12.5."),
    r"has no unit|is not a unit of": Translatable("Choose a unit."),
    r"Use a value between (?P<low>\S+) and (?P<high>.+)\.$": Translatable(
        "No weather could reach this limit, or all of it would. Use a value between {low} and {high}."
    ),
    r"^is out of range\. Use (?P<low>.+?) to (?P<high>[\d.]+ \w+)": Translatable(
        "Use a value from {low} to {high}."
    ),
    r"lies beyond": Translatable("The Caution must come before the Stop."),
    r"leaves no weather": Translatable(
        "This leaves no weather to work in. Put the minimum under the maximum."
    ),
    r"^has no threshold": Translatable("Give a figure for the Caution, the Stop or both."),
    r"^outdoor work needs": Translatable(
        "Outdoor work needs a limit that applies in both countries, and allows no Go when it is not forecast."
    ),
    r"^this warning stops all work": Translatable("This warning stops all work, and cannot be lowered."),
    r"^is not in the shipped table": Translatable("A new alert needs a level in all four columns."),
    r"^is not in the alert table": Translatable("This alert is not in the alert table."),
    r"^is the same alert": Translatable("The alert table already has this alert."),
    r"^is not a name": Translatable("A name is 1 to 100 printable characters."),
    r"^is too long": Translatable("This is too long. Keep it to 2,000 characters."),
    r"^holds a control": Translatable("This holds a character that cannot be printed. Type it again."),
    r"^no kind of work is called": Translatable(
        "Other work is judged as a kind that would no longer exist. Choose another first."
    ),
    r"^the policy has no kind": Translatable("The policy needs at least one kind of work."),
    r"lies inside stop_within": Translatable("The Caution’s distance must be at least the Stop’s."),
    r"^needs the value from which": Translatable("A step needs one figure from which it applies."),
    r"^asks nothing of the crew": Translatable("A step needs a rest, or advice in English."),
    r"^is only said at a caution": Translatable("A step is said at a Caution, so give this limit one."),
    r"^The policy is over 1 MB": Translatable(
        "The policy would be over 1 MB, which is the most that it can be."
    ),
}


def reworded(words: Words, message: str) -> str:
    for pattern, sentence in _REWORDED.items():
        if found := re.search(pattern, message):
            blanks = found.groupdict()
            if "owner" in blanks:
                blanks["owner"] = words.name(blanks["section"], blanks["owner"].strip('"'))
            else:
                blanks = {name: words.quantity(text).strip() for name, text in blanks.items()}
            return words.visit.say(sentence, **blanks)
    return message
