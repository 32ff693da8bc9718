"""Words for kinds of event, from those that are no choice up to a purchase."""

import re
from collections.abc import Iterable

from ..formats.table import key

# In rising order of commitment. A kind's rank is its place here.
_WORDS = {
    "not chosen": (
        r"(?!no).*(refund|cancel|chargeback|remov|return(ed|s)?$|return(ed)?(to|request)).*|"
        r"(?!no).*(failed|failure|declined|denied|rejected|voided|reversed|unsuccessful).*|"
        r"(payment|order|card|charge|checkout|transaction)(void|fail|error|expired|refused)|"
        r"abandoned(cart|checkout)|(suspected)?fraud(ulent)?|insufficientfunds|"
        r"void|fail|decline|reject|skip(ped)?|dismiss(ed)?|ignored?|hide|"
        r"dislike[ds]?|(un|not?|non)(lik|fav|follow|click|read|watch|seen|play|interest|show).*|"
        r"(ad)?imp(ressions?)?|show|shown|expos(ed?|ure)|display(ed)?|viewitemlist|tbr|backlog|"
        r"(wants?|plan|planning|wish)?to(read|watch|play|listen|buy|see)|planned|planning|wish|"
        r"watchlist|watchlater"
    ),
    "chosen": r"chosen|selected",
    "viewed": r"pv|(page|product|item|detail|detailpage)?view(s|ed|item|product)?|detail|"
    r"brows(e|ed)|visit(ed)?|open(ed)?",
    "clicked": r"(product|item)?click(s|ed|out|outitem)?|clk|selectitem",
    "played": r"play(s|ed)?|watch(ed)?|listen(ed)?|stream(ed)?",
    "saved or liked": r"(add(ed)?to)?(fav|favou?r(ite)?|wishlist|bookmark|like|save|share|collect)"
    r"(s|d|ed)?",
    "put in the cart": r"(product)?(add(ed)?(to|2)?)?(cart|basket|bag)(s|add)?|atc",
    "taken to checkout": r"(begin|start)?checkout",
    "bought": r"buy|bought|(purchas|order|transaction|sale|conversion|convert)(e|ed|s|es)?|paid",
}
KINDS = tuple(_WORDS)
NOT_CHOSEN, CHOSEN, PLAYED, BOUGHT = map(KINDS.index, ("not chosen", "chosen", "played", "bought"))
_BROWSING = {KINDS.index("viewed"), KINDS.index("clicked")}
_PATTERNS = [re.compile(words) for words in _WORDS.values()]
_LOAN = re.compile(r"borrow(ed)?|(on)?loan(ed)?|checkedout|overdue|renew(ed)?|rent(ed|al)?")


def usual_rank(word: str) -> int | None:
    """Rank a word among the kinds of event. An unknown word gives None."""
    return next((n for n, words in enumerate(_PATTERNS) if words.fullmatch(key(word))), None)


class EventKinds:
    """Ranks the words of one column. Two depend on the others that are `seen` there.

    A wish list is a step beyond viewing in a shop's log, but on a shelf it is what has not been
    tried. A loan that is returned was still a choice.
    """

    def __init__(self, seen: Iterable[str]) -> None:
        words = list(seen)
        self._browsing = not _BROWSING.isdisjoint(map(usual_rank, words))
        self.loans = any(_LOAN.fullmatch(key(word)) for word in words)
        self.ranks = {rank for rank in map(self.rank, words) if rank}

    def rank(self, word: str) -> int | None:
        if "wishlist" in key(word) and not self._browsing:
            return NOT_CHOSEN
        return None if self.loans and "return" in key(word) else usual_rank(word)

    @property
    def owned_or_played(self) -> bool:
        """As in Steam's logs, where only the rows of play have a true amount."""
        return self.ranks == {PLAYED, BOUGHT}
