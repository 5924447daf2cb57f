"""LaTeX as MathML for a web page, and as one line of text for a terminal. `latex2mathml` reads it."""

import re
from html import unescape
from unicodedata import normalize
from xml.etree.ElementTree import Element, tostring

from tdtui.errors import TdtuiError, printable, quoted
from tdtui.session.captions import Span

MOST_CHARACTERS = 2000
# Any other attribute, such as `href` or `style`, could make a page do more than show the formula.
_KEPT = {
    "display",
    "stretchy",
    "fence",
    "form",
    "width",
    "accent",
    "columnalign",
    "mathvariant",
    "linethickness",
}
_KEPT |= {"displaystyle", "lspace", "rspace", "minsize", "maxsize", "movablelimits", "scriptlevel"}
_PARTS = {
    "mfrac": 2,
    "mroot": 2,
    "msub": 2,
    "msup": 2,
    "munder": 2,
    "mover": 2,
    "msubsup": 3,
    "munderover": 3,
}
_LOW = dict(zip("0123456789+−=()aehijklmnoprstuvx′", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ′", strict=True))
_HIGH = dict(zip("0123456789+−=()ikntT′*∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱᵏⁿᵗᵀ′**", strict=True))
_ACCENTS = {"^": "\u0302", "¯": "\u0304", "―": "\u0304", "~": "\u0303", "˙": "\u0307"}
_SPACED = set("=<>+−×·⋅←→≤≥≈≠∈∼≐∣⇒↦±")


def _tidied(root: Element, latex: str) -> None:
    for node in root.iter():
        node.attrib = {name: value for name, value in node.attrib.items() if name in _KEPT}
        node.text = node.text and printable(unescape(node.text))
        if node.tag == "mi" and re.match(r"\\\w", node.text or ""):
            raise TdtuiError(f"the mathematics has {quoted(node.text)}, which tdtui doesn't know.")
        if len(node) != _PARTS.get(node.tag, len(node)):
            raise TdtuiError(f"the mathematics {quoted(latex)} has a part missing.")
        if node.tag == "msup" and node[1].text and set(unescape(node[1].text)) <= set("′″"):
            node.tag = "mrow"  # A prime is raised already, in the fonts that most people have.


def _script(text: str, small: dict[str, str], sign: str, is_plain: bool) -> str:
    text = text.replace(" ", "")
    if set(text) <= set("′*∗") or (not is_plain and set(text) <= set(small)):
        return "".join(small.get(char, "*") for char in text)
    return sign + (text if len(text) == 1 else f"({text})")


def _bracketed(text: str) -> str:
    return f"({text})" if set(text) & {" ", "/"} else text


def _row(nodes: list[Element], is_plain: bool) -> str:
    line = ""
    for node in nodes:
        text, word = _text(node, is_plain), next(node.itertext(), "")
        is_operator = node.tag == "mo" or (len(node) and node.tag != "mrow" and node[0].tag == "mo")
        is_sign = text in ("−", "+", "·", "⋅") and (
            not line or line.rstrip()[-1:] in (*_SPACED, "(", "[", ",")
        )
        if text in _SPACED and not is_sign:
            text = f" {text} "
        elif is_operator and (word.isalpha() or word in ("∑", "∏")):
            text = f"{' ' if line[-1:].isalnum() else ''}{text} "
        line += text
    return re.sub(" +", " ", line)


def _text(node: Element, is_plain: bool) -> str:
    parts = [_text(child, is_plain).strip() for child in node] if node.tag in _PARTS else []
    match node.tag:
        case "mspace":
            return " " if not node.get("width", "").startswith(("-", "neg")) else ""
        case "mfrac":
            return "/".join(map(_bracketed, parts))
        case "msqrt":
            return f"√{_bracketed(_row(list(node), is_plain).strip())}"
        case "mroot":
            return f"{_bracketed(parts[0])}^(1/{parts[1]})"
        case "mover" if parts[1] in _ACCENTS:
            return parts[0] + _ACCENTS[parts[1]]
        case "munder" | "mover" if parts[1] in ("⏟", "⏞"):
            return f"({parts[0]})"
        case "msub" | "munder":
            return parts[0] + _script(parts[1], _LOW, "_", is_plain)
        case "msup" | "mover":
            return parts[0] + _script(parts[1], _HIGH, "^", is_plain)
        case "msubsup" | "munderover":
            return parts[0] + _script(parts[1], _LOW, "_", is_plain) + _script(parts[2], _HIGH, "^", is_plain)
        case "mtable":
            # A comma sets a case off from its condition, but not one side of an equation from the other.
            rows = (", ".join(_text(cell, is_plain).strip().rstrip(",") for cell in row) for row in node)
            return re.sub(r", (?=[=←≈<>≤≥+−])", " ", "; ".join(row.strip(", ") for row in rows))
    # Letters such as 𝔼 are missing from most terminals' fonts.
    return _row(list(node), is_plain) if len(node) else normalize("NFKC", node.text or "").replace("′′", "″")


def mathematics(latex: str, is_display: bool = False) -> Span:
    from latex2mathml.converter import convert_to_element

    if len(latex) > MOST_CHARACTERS:
        raise TdtuiError(f"a formula has over {MOST_CHARACTERS:,} characters.")
    if re.search(r"\\(re)?newcommand|\\def\b|\\newenvironment", latex):  # A macro can grow without end.
        raise TdtuiError("the mathematics defines a macro. Write it out.")
    try:
        root = convert_to_element(latex, display="block" if is_display else "inline")
        _tidied(root, latex)
        fancy, plain = (_text(root, is_plain).strip() for is_plain in (False, True))
    except TdtuiError:
        raise
    except Exception:  # The library has a dozen errors, with no class in common.
        raise TdtuiError(
            f"the mathematics {quoted(latex)} can't be read. Check its braces, `^` and `_`."
        ) from None
    return Span(fancy, mathml=tostring(root, encoding="unicode"), ascii=plain)
