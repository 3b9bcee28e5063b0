"""Which folders are categories, and which are only the places that a browser provides."""

import re

from tagshelf.taxonomy import Category

_ROOTS = "|".join(
    [
        r"bookmarks? ?(bar|menu|toolbar( folder)?)|personal toolbar( folder)?|favou?rites bar",
        r"(other|mobile|unsorted|unfiled|synced) (bookmarks|favou?rites)|speed dials?",
        r"imported( bookmarks)?( from .+| \(\d+\))?",
        r"lesezeichen-?(leiste|symbolleiste|menü)|favoritenleiste",
        r"(weitere|andere|mobile|unsortierte) (lesezeichen|favoriten)",
        r"barre (personnelle|des? favoris)|(autres|menu des) (favoris|marque-pages)",
        r"favoris sur mobile|marque-pages (non classés|mobiles)",
        r"(barra de( herramientas de)?|otros|outros|menú) (marcadores|favoritos)",
        r"marcadores (del móvil|móviles|sin clasificar)|favoritos de dispositivos móveis",
        r"(barra dei|altri|menu) (preferiti|segnalibri)",
        r"bladwijzer(balk|swerkbalk|menu)|(andere|mobiele) bladwijzers|werkbalk favorieten",
        r"pasek (zakładek|ulubionych)|(inne|pozostałe) zakładki|lišta záložek|ostatní záložky",
        r"bokmärkesfältet|(andra|övriga) bokmärken|kirjanmerkkipalkki|muut kirjanmerkit",
        r"bogmærkelinje|andre bogmærker|bokmerkerad|andre bokmerker",
        r"yer [iİ]şaretleri çubuğu|diğer yer işaretleri|könyvjelzősáv|további könyvjelzők",
        r"панель (закладок|избранного)|меню закладок|(другие|мобильные|інші) закладки",
        r"(その他の|他の|モバイルの)ブックマーク",
        r"(ブックマーク|お気に入り) ?(バー|ツールバー|メニュー)|북마크 ?바|(기타|모바일) 북마크",
        r"(其他|移动设备)(书签|書籤|收藏夹)|(书签|書籤|收藏夹)(栏|列|工具栏|菜单)",
    ]
)
# Safari's names for its roots. In another browser, a person chose such a name.
_BARE_ROOTS = (
    "bookmarks|favou?rites|favoriten|favoris|favoritos|preferiti|favorieten|избранное|お気に入り"
)
_UNFILED = {"", "unsorted", "unlabeled", "unlabelled"}


def descend(path: Category, name: str, bare_roots: bool = False) -> Category:
    """The category of the folder `name` inside a folder of category `path`."""
    name, roots = name.strip(), f"{_ROOTS}|{_BARE_ROOTS}" if bare_roots else _ROOTS
    if name.casefold() in _UNFILED or (not path and re.fullmatch(roots, name, re.IGNORECASE)):
        return path
    return (*path, name)
