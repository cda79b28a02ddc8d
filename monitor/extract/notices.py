"""What a page says about itself: that there are no results, that we may not pass, or that a record is an ad."""

import re
from functools import lru_cache
from itertools import islice, takewhile

from monitor.digests import digest
from monitor.extract.dom import is_hidden, lineage, shown_texts, text_of
from monitor.extract.page import Element
from monitor.extract.surroundings import names_of

_THINGS = (
    "results?|match(?:es|ing)?|hits?|items?|products?|records?|jobs?|vacancies|positions?|openings?|tenders?|"
    "listings?|documents?|entries|articles?|posts?|cases?|opinions?|offers?|books?|pages?"
)
_NO_RESULTS_BY_LANGUAGE = {
    "en": rf"\b(?:no|(?<![\d.,$€£])0|zero) (?:\w+ ){{0,2}}(?:{_THINGS})\b|\bno (?:\w+ ){{1,3}}(?:found|match(?:ed)?)\b"
    r"|\bnothing (?:was )?(?:found|match|here|to show)|there (?:aren['’]t any|are no|were no) \w+ (?:for|matching)"
    r"|(?:n['’]t|not|unable to) (?:match|find|return|yield|produce|turn up) any",
    "ar": "لا توجد نتائج|لم يتم العثور",
    "bg": "няма резултати",
    "cs, sk": r"žádné výsledky|nic nenalezeno|nebyl\w? nalezen|žiadne výsledky",
    "da, no, sv": r"\b(?:inga|ingen|inget) (?:\w*resultat|träff|treff)",
    "de": r"\bkeine? (?:\w+ ){0,2}(?:\w*ergebnis|treffer|artikel|produkte|einträge)|(?:nichts|keine .{1,70}) gefunden",
    "el": "δεν βρέθηκ",
    "es": r"\b(?:sin|no hay|ning[uú]n) resultados?|no (?:se )?(?:han? |hemos )?encontr",
    "fa": "نتیجه.?ای (?:یافت|پیدا) نشد",
    "fi": r"\bei (?:haku)?tuloksia",
    "fr": r"\b(?:aucune?|pas de) (?:résultat|article|produit|offre|annonce|document|élément)",
    "he": "לא נמצאו|אין תוצאות",
    "hi": "कोई परिणाम नहीं",
    "hr": "nema rezultata",
    "hu": "nincs találat",
    "id": "tidak (?:ada hasil|ditemukan)",
    "it": r"\bnessun[ao]? (?:risultat|prodott|corrispond)|non ha prodotto",
    "ja": r"見つかりません|(?:該当|一致)する.{0,20}ありません|(?<![\d,])0 ?件",
    "ko": "결과[가는]? ?없|찾을 수 없",
    "nl": r"\bgeen (?:\w*resulta|\w+ gevonden)|niets gevonden",
    "pl": "brak wyników|nie znaleziono",
    "pt": r"\b(?:nenhum|sem|não há) resultados?|não (?:foram )?encontr",
    "ro": "niciun rezultat",
    "ru, uk": "ничего не (?:найдено|нашлось|нашли)|не найден|нет результатов|не знайдено",
    "th": "ไม่พบ",
    "tr": "bulunamadı|sonuç yok",
    "vi": "không (?:tìm thấy|có kết quả)",
    "zh": "[没沒]有(?:找到|搜索到|.{0,90}[结結]果)|未找到|找不到|未收录|[无無](?:相关|搜索)?[结結]果|查無",
    "a count": r"(?<![\d.,])0 (?:ergebnisse|treffer|résultats?|resultados?|risultati|resultaten|wyników|результатов)",
}
_NO_RESULTS = re.compile("|".join(_NO_RESULTS_BY_LANGUAGE.values()))
_MARGINS = ("header", "nav", "aside", "form", "a", "button")
_NOT_FOUND = re.compile(
    r"not found|\b404\b|no longer available|nicht gefunden|introuvable|no encontrad|non trovat", re.I
)
_NEGATION = re.compile(r"0|No|Keine|Aucun|.{0,6}[没沒]有")
_NO_RESULTS_MARKUP = re.compile(
    r"(?:no|zero|empty)[-_]?(?:search[-_]?)?(?:results?|hits|match)|results?[-_]?(?:empty|none)"
)
_MAY_BE_MARKED = "//*[@*[contains(., 'esult') or contains(., 'hits') or contains(., 'match')]]"
_WALLS = {
    "a captcha": re.compile(
        r"captcha|not a robot|are you a (?:robot|human)|you(?: are|['’]re) (?:a )?human|unusual traffic"
        r"|automated (?:access|queries|requests)"
        r"|checking your browser|access denied|kein roboter|pas un robot|no (?:soy|eres) un robot|не робот|验证码"
        r"|驗證碼|人机验证|ロボットでは|로봇이"
    ),
    "a consent wall": re.compile(
        r"before you continue|accept (?:all|cookies)|cookie (?:consent|settings)|alle akzeptieren|tout accepter"
        r"|aceptar tod|accetta tutt"
    ),
}
_CAPTCHA_MARKUP = (
    "//*[self::iframe or self::img or self::form or self::input or self::div]"
    "/@*[contains(., 'aptcha') or contains(., 'cf-turnstile') or contains(., 'challenge-form')]"
)
LOGIN_WALL = "a login wall"
_LONGEST_WALL = 1500  # characters; a longer page only carries a banner or a login box
_AD_LABEL = re.compile(
    r"ads?|sponsored(?: \w+)?|promoted|advertisement|anzeige|gesponsert|werbung|sponsorisé|annonce|publicité|"
    r"patrocinado|anuncio|sponsorizzato|gesponsord|реклама|广告|廣告|推广|広告|スポンサー|광고",
    re.I,
)
AD_MARKUP = re.compile(r"(?<![a-z])(?:ads?|advert\w*|sponsor\w*|promoted)(?![a-z])")


def no_results_notices(root: Element, above: Element | None = None) -> dict[int, str]:
    """Texts that say there are no results, by a digest of their words and markup.

    Above a record, only short ones in the page's main part count: announcements and basket counts stand there too.
    """
    notices = {}
    marked = {element for element in root.xpath(_MAY_BE_MARKED) if _NO_RESULTS_MARKUP.search(names_of(element).lower())}
    texts = shown_texts(root)
    if above is not None:
        inside = set(above.iter())
        earlier = takewhile(lambda pair: pair[0] not in inside, texts)
        texts = ((element, text) for element, text in earlier if len(text) <= 100 and not text.startswith("0"))
    for element, text in texts:
        if _NEGATION.fullmatch(text):  # the keyword or the count has an element of its own
            text = next(
                (whole for node in islice(lineage(element), 3) if len(node) < 8 and (whole := text_of(node)) != text),
                text,
            )
        says_so = says_no_results(text) if len(text) <= 300 and element.tag not in ("option", "title") else ""
        if says_so or (marked and not marked.isdisjoint(islice(lineage(element), 3))):
            line = list(lineage(element))
            if not any(is_hidden(node) or (above is not None and node.tag in _MARGINS) for node in line):
                notices[digest(" ".join([says_so, *map(names_of, line[:3])]))] = text
    return notices


@lru_cache(maxsize=65536)
def says_no_results(text: str) -> str:
    found = _NO_RESULTS.search(text.lower()) if len(text) > 7 or not text.isascii() else None
    return found[0] if found else ""


def says_not_found(root: Element) -> bool:
    return any(_NOT_FOUND.search(text_of(heading)) for heading in root.iter("h1"))


def wall(root: Element) -> str | None:
    """What stands in place of the page, if anything does."""
    text = " ".join(text for _, text in shown_texts(root)).lower()
    if len(text) > _LONGEST_WALL:
        return None
    if root.xpath(_CAPTCHA_MARKUP):
        return "a captcha"
    if root.find(".//input[@type='password']") is not None:
        return LOGIN_WALL
    return next((name for name, words in _WALLS.items() if words.search(text)), None)


def ad_label(record: Element) -> Element | None:
    """The element that marks the record as an advertisement: itself, or a label inside."""
    if AD_MARKUP.search(names_of(record).lower()):
        return record
    labels = (element for element, text in shown_texts(record) if len(text) < 24 and _AD_LABEL.fullmatch(text))
    return next((label for label in labels if len(text_of(label)) < 24), None)
