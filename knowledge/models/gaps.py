"""The parts of a file that its source's text lacks. They are stored by kind, and worded in each reader's language."""

from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class GapKind(TextChoices):
    BLANK = "blank", _("No text: blank, or a scan.")
    FONT = "font", _("Text in a font that does not decode was left out, and � marks its place.")
    BYTES = "bytes", _("Some bytes are not in the encoding that the file declares, and � marks their place.")
    OBJECT = "object", _("Charts, diagrams and embedded files are not read.")
    HIDDEN = "hidden", _("Hidden text was left out.")
    PHONETIC = "phonetic", _("Phonetic guides above the text were left out.")
    SCAN = "scan", _("This is a scan, and text recognition was not installed.")
    FORMULA = "formula", _("Some formulas were saved without their results. Open the file, and save it again.")
    DAMAGED = "damaged", _("This part is damaged or locked.")
    RECOGNISED = "recognised", _("This text was recognised from a picture, and may have mistakes.")
    QUOTED = "quoted", _("The earlier mails that this one quotes were left out.")


# These say how a file was read, and not that it could not be.
REMARKS = (GapKind.RECOGNISED, GapKind.QUOTED)


@dataclass(frozen=True)
class Gap:
    kind: str
    pages: str = ""

    @property
    def is_remark(self) -> bool:
        return self.kind in REMARKS

    @property
    def place(self) -> str:
        return _("page %(page)s") % {"page": self.pages} if self.pages else str(_("in part"))

    @property
    def reason(self) -> str:
        return str(GapKind(self.kind).label)
