"""Rewrites idioms in plain words before a trait is parsed.

Read word by word, an idiom misleads. "Likes nothing more than a thriller" has a negation but
denies nothing, and "too scared to watch horror" is a denial with no negation. Each rule below is a
pattern and its replacement, and they are applied in order.
"""

import re

from .cues import QUOTED
from .limits import normalise_budget, normalise_limits

# While the rules run, each quotation is replaced by one of these private-use characters.
_PLACEHOLDERS = range(0xE100, 0xF100)
_NOT = r"(?:\bnot|\bnever|n't)"
_REST = r"[^,.;!?]+"
_WHO = r"(?:i|he|she|they|we|you)"

_SPELLINGS = (
    (r"\bcan ?not\b|\bcant\b|\bcan (?:never|hardly|barely)\b", "can't"),
    (r"\b(could|would) not\b", r"\1n't"),
    (r"\bmean_rating\b", "average"),
    (r" ?= ?", " is "),
    (r"\b(keen|fond)er\b", r"more \1"),
    (r"\bwill not\b", "won't"),
    (r"(?<=\w)'d (?=rather|sooner)", " would "),
    (r"\s+[-–—]+\s+(?!\W?\d)|—|\.{3}|…(?=\s)", "; "),
    (r"\bcan't (?:\w+ly|even|quite|seem to) ", "can't "),
)
# Negative in form, but they only add emphasis.
_EMPHASIS = (
    (r"\bcan't help(?: but)?\b|\bnever fails? to\b|\bwithout (?:fail|exception)\b", "always"),
    (r"\b(?:no|without a|without) (?:doubt|question|hesitation)\b|\bnot gonna lie\b", ""),
    (rf",? ?\b(?:no matter|regardless of|even (?:if|when|though)|whatever the)\b{_REST}", ""),
    (rf"\b(?:not|n't) (?:only|just) ({_REST}?),? but(?: also)?\b", r"\1 and"),
    (r"\b(?:more|better) than (?:anything|everything|ever|life|any other)(?: else)?\b", "really"),
    (r"\bmore than (?=happy|willing|glad|keen)", ""),
    (rf"\b(?:like|as|than|the way) {_WHO} (?:once did|used to|did before)\b", ""),
    (r"^life(?:'s| is) (?=too)", ""),
    (r"\ba little\b", "slightly"),
    (r"\bquite a few\b|\ba few\b", "some"),
    (r"\bat least\b|\bmore or less\b|\bno end\b|\bnothing short of\b", ""),
)
# Denying that anything surpasses a thing puts it first, for good or ill.
_SUPERLATIVES = (
    (r"\b(?:could(?:n't)? care less|couldn't give a \w+)(?: about| for)?", "has no interest in"),
    (rf"\b(?:couldn't|can't) (?:be more (\w+)|(\w+ {_REST}?) (?:any )?more\b)", r"really \1\2"),
    (r"^who (?:doesn't|wouldn't) (.+)\?$", r"\1"),
    (r"^(?:why (?:would|does)|how (?:can|could)) any(?:one|body) (.+)\?$", r"Never \1"),
    (r"\bcouldn't be less\b", "is not"),
    (rf"\bcan't (?:imagine|think of) (?:anything|a) ({_REST}?) than ({_REST})", r"\2 is \1"),
    (r"^.*\b(?:nothing|few things) (?:is )?worse than\b", "Hates"),
    (
        r"^.*\b(?:nothing|few things|can't) (?:\w+ )?(?:beats?|tops|compares? (?:to|with)|"
        r"comes close to|(?:quite )?like(?! better| more| less))\b",
        "Loves",
    ),
    (r"^(?:there(?:'s| is) |thinks )*nothing (?:is )?better than\b", "Loves"),
    (r"^(?:nothing|few things) (.+?) (?:like|\w+er than|as much as)\b", r"\1"),
    (r"\b(?:nothing|few things|little) (?:more|better|so much) (?:than|as)\b", ""),
    (r"\b(?:nothing|little|none) (?:else )?(?:but|except|besides|other than)\b", "only"),
    (r"\bit's all(?: about)?\b", "loves"),
    (r"\bonly considers\b", "only picks"),
    (r"\bnothing against\b", "tolerates"),
    (
        r"(?:\bcan't|\bnever) (?:have|has|get|gets|watch|own|buy) (?:too \w+|enough)(?: of)?",
        "loves",
    ),
    (r"\bno such thing as (?:too \w+|a bad)\b", "loves"),
    (rf"\bcan't put ({_REST}?) down\b", r"loves \1"),
    (
        rf"^.*(?:{_NOT} (?:\w+ )?(?:live|go|goes|do|be|leaves?|imagine|survive|complete|function)|"
        r"\bno \w+(?: \w+)? (?:is complete|goes by|passes)|\bnot a \w+ goes by|\blost|"
        r"\bincomplete)\b[\w ']*? without\b",
        "Loves",
    ),
    (r"\b(?:could|can) (?:\w+ly )?live without\b", "avoids"),
)
# Negative in meaning, though most have no "not".
_DENIALS = (
    (r"\b(?:is|am|are) (?:anything but|far from|the last person to|the opposite of)\b", "is not"),
    (r"\b(?:has )?los(?:t|es|ing) (?:all|any|much|most)(?: of)?\b", "has no"),
    (r"\bwish(?:es)? (?:there (?:were|was)|they made)\b", "wants"),
    (r"\b(?:done|finished|through) (?=(?:buy|watch|read|us|wear|play)ing)", "not "),
    (r"\bfar from\b|\bby no means\b|\bless than (?=[a-z]+(?:ed|ic) |keen|fond)", "not "),
    (
        r"\b(?:has|have) yet to\b|"
        r"(?<!that )\b(?:fails?|struggles?|finds? it (?:hard|difficult|impossible)) to\b",
        "not",
    ),
    (r"\b(?:has|have) (?:a hard time|trouble|difficulty) (?=\w+ing)", "not "),
    (r"\b(?:hard|difficult|impossible|slow) to (?=enjoy|like|love|resist|warm|get|stom)", "not "),
    (
        r"\b(?:low|limited|minimal|scant) (?=tolerance|interest|patience|"
        r"appetite|engagement|enthus)",
        "little ",
    ),
    (rf"{_NOT} too (?=keen|fond|big|into|interested|crazy|bothered)", " not "),
    (
        r"\btoo (?!good|many|much)\w+ (?:to (?:\w+ through|\w+)|for(?! (?:me|h\w+|them|my)\b))",
        "avoids",
    ),
    (r"\b(is|are|finds? \w+(?: \w+)?) (?:\w+ )?too (?!good)\w+(?: for [\w ]+)?", r"\1 tiresome"),
    (r"^(?:(?:i|he|she) ?)?(?:is|am|'m|'s) (?:so |totally |completely )?(?:over|off)\b", "Avoids"),
    (r"^(?:you )?(?:couldn't pay \w+ to|(?:would )?ha(?:ve|s) to be (?:paid|dragged) to)", "Won't"),
    (rf"\b(?:keeps?|leaves?) ({_REST}?) (?:away|at arm's length|on the shelf)\b.*", r"avoids \1"),
    (
        r"\b(?:turns?|switch(?:es)?|shuts?) (?!me|h[ie][mr]|them)((?:\w+ ){1,3})off\b",
        r"avoids \1",
    ),
    (r"\b(?:free (?:of|from)|minus)\b", "without"),
    (r"\bnon-(?=\w)(?!fiction|greasy|toxic|stick|slip)", "items without "),
)
# Ways to put one thing before another. Most become "prefers A over B".
_COMPARISONS = (
    (rf"^(?:instead of|rather than) ({_REST}), ([^.;]+)", r"\2 rather than \1"),
    (rf"(\b(?:watch|pick|choose|buy|read)\w* {_REST}?) before (?=an? |any )", r"\1 rather than "),
    (
        rf"^({_REST}?) (?:comes?|is|are|plays?) (?:an? \w+ )?second(?: \w+)? to (?!none)({_REST})",
        r"Prefers \2 over \1",
    ),
    (r"\b(cares?) (more|less) (for|about)\b", r"\2 \1 \3"),
    (rf"\brates ({_REST}?) above (?!.*(?:average|usual|mean|crowd))", r"prefers \1 over "),
    (rf"^.*\b(?:gone|went) from \w+ing ({_REST}?) to (\w+ing) (?:it|them)\b", r"\2 \1"),
    (
        rf"\b(?:ranks?|puts?|rates?|places?) ({_REST}?) (?:well |far )?(?:below|behind|beneath) "
        rf"(?!\W?\d|.*(?:average|usual|mean|crowd))({_REST})",
        r"prefers \2 over \1",
    ),
    (
        rf"^.*?\b(?:shift|mov|drift|switch|gone|went|branch)\w*(?: away| on| out)? from ({_REST}?) "
        rf"(?:to(?:wards?)?|into) ([^.;]+)",
        r"Prefers \2 over \1",
    ),
    (
        rf"\b(?:swapp|trad|ditch|dropp|abandon|replac)ed ({_REST}?) (?:for|with) ({_REST})",
        r"prefers \2 over \1",
    ),
    (rf"^.*\bbetween ({_REST}?) (?:and|or) ({_REST}), ", ""),
    (r"\bwould (?:much |far )?(?:rather|sooner)\b", "prefers to"),
    (
        rf"^({_REST}?) (?:(?:is|are) (?:\w+ )?(?:better than|superior to)|beats?|trumps?|"
        rf"wins? (?:out )?over|outranks?|>) ({_REST})",
        r"Prefers \1 over \2",
    ),
    (
        rf"\b(?:takes?|puts?|ranks?) ({_REST}?) (?:over|above|ahead of|before) (?!\W?\d)",
        r"prefers \1 over ",
    ),
    (rf"({_NOT}{_REST}?) (?:as|so) (?:much|\w+) as\b", r"\1 less-than"),
    (rf"({_NOT}) (?:as|so) ({_REST}?) as\b", r"\1 \2 less-than"),
)
# Ways to leave something out. Most become "A except B".
_EXCEPTIONS = (
    (
        rf", (?:with )?({_REST}?) (?:aside|apart|excepted|(?:being |as |is |are )?the (?:\w+ )?"
        r"exceptions?)\W*$",
        r" except \1",
    ),
    (
        rf"^(?:apart from|aside from|except(?: for)?|other than|unless) ({_REST}), "
        r"(?!.*\balso\b)(.+)",
        r"\2 except \1",
    ),
    (
        r"\b((?:any|every)(?:thing| \w+)|all(?: \w+){0,3}?)(?: at all)?,? "
        r"(?:but|bar|save|besides)\b"
        r"(?! (?:\w+s|not|never|is|has|\w+n't) \w)",
        r"\1 except",
    ),
    (
        r"\b(?:as|so) long as (?:it|they)(?:'s|'re| is| are)?(?: not|n't)|"
        r"(?<=.)\b(?:provided|if|[as][so] long as) "
        r"(?:it|there)(?:'s not?| isn't| is not?)\b",
        "except",
    ),
    (
        r"\b(?:that|which) (?:(?:is|are|do|does)(?: not|n't)(?: have| contain| involve)?|"
        r"ha(?:s|ve) no)\b",
        "without",
    ),
    (r"\b(?:aside from|with the exception of|excluding|barring|outside of)\b", "except"),
)
_RULES = tuple(
    (re.compile(pattern, re.I), plain)
    for group in (_SPELLINGS, _EMPHASIS, _SUPERLATIVES, _DENIALS, _COMPARISONS, _EXCEPTIONS)
    for pattern, plain in group
)


def paraphrase(text: str) -> str:
    """Rewrite a text in the few constructions that the parser knows, leaving quotations alone."""
    text = "".join(character for character in text if ord(character) not in _PLACEHOLDERS)
    quotations: dict[int, str] = {}

    def set_aside(match: re.Match[str]) -> str:
        placeholder = _PLACEHOLDERS.start + len(quotations)
        quotations[placeholder] = match[0]
        return chr(placeholder)

    text = QUOTED.sub(set_aside, text).replace("’", "'").strip()
    text = normalise_budget(normalise_limits(text))
    for pattern, plain in _RULES:
        text = pattern.sub(plain, text)
    return re.sub(" +", " ", text).strip(" ,").translate(quotations)
