"""Which folders are categories, and which are only the places that a browser provides."""

import re
from collections.abc import Iterable

_ROOTS = re.compile(
    "|".join(
        [
            r"bookmarks?( ?(bar|menu|toolbar( folder)?))?|personal toolbar( folder)?|toolbar|menu",
            r"(other|mobile|unsorted|unfiled|synced) (bookmarks|favou?rites)|favou?rites( bar)?",
            r"reading list|speed dials?|imported( bookmarks)?( from .+| \(\d+\))?",
            r"lesezeichen(-?(leiste|symbolleiste|menü))?|favoriten(leiste)?|leseliste",
            r"(weitere|andere|mobile|unsortierte) (lesezeichen|favoriten)",
            r"barre (personnelle|des? favoris)|(autres |menu des )?(favoris|marque-pages)",
            r"(favoris sur mobile|marque-pages (non classés|mobiles))|liste de lecture",
            r"(barra de (herramientas de )?|otros |outros |menú )?(marcadores|favoritos)",
            r"marcadores (del móvil|móviles|sin clasificar)|favoritos de dispositivos móveis",
            r"(barra dei |altri |menu )?(preferiti|segnalibri)",
            r"bladwijzer(balk|swerkbalk|menu)|(andere|mobiele) bladwijzers|werkbalk favorieten",
            r"pasek (zakładek|ulubionych)|(inne|pozostałe) zakładki|lišta záložek|ostatní záložky",
            r"bokmärkesfältet|(andra|övriga) bokmärken|kirjanmerkkipalkki|muut kirjanmerkit",
            r"bogmærkelinje|andre bogmærker|bokmerkerad|andre bokmerker",
            r"yer [iİ]şaretleri çubuğu|diğer yer işaretleri|könyvjelzősáv|további könyvjelzők",
            r"панель (закладок|избранного)|меню закладок|(другие|мобильные|інші) закладки",
            r"(その他の|他の|モバイルの)?ブックマーク( ?(バー|ツールバー|メニュー))?",
            r"お気に入り( ?バー)?|북마크 ?바|(기타|모바일) 북마크",
            r"(其他|移动设备)?(书签|書籤|收藏夹)(栏|列|工具栏|菜单)?",
        ]
    ),
    re.IGNORECASE,
)
_UNFILED = {"", "unsorted", "unlabeled", "unlabelled"}


def descend(path: tuple[str, ...], name: str) -> tuple[str, ...]:
    """The category of the folder `name` inside a folder of category `path`."""
    name = name.strip()
    if name.casefold() in _UNFILED or (not path and _ROOTS.fullmatch(name)):
        return path
    return (*path, name)


def category(names: Iterable[str]) -> tuple[str, ...]:
    path: tuple[str, ...] = ()
    for name in names:
        path = descend(path, name)
    return path
