"""How a question and its context are put to a seq2seq model. A trained reader keeps its own."""

from dataclasses import asdict, dataclass
from pathlib import Path

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.versions import read_versioned, write_versioned
from zoomqa.text.questions import asks_yes_or_no

FORMAT_VERSION = 1
FILE = "prompts.json"


@dataclass(frozen=True)
class Prompts:
    general: str
    yes_or_no: str
    refusal: str = ""  # What the model writes if the context doesn't answer.

    @classmethod
    def of(cls, reader: str) -> "Prompts":
        path = Path(reader) / FILE
        if not path.exists():
            return PLAIN
        content = read_versioned(path, FORMAT_VERSION)
        try:
            return cls(*(str(content[name]) for name in ("general", "yes_or_no", "refusal")))
        except KeyError as error:
            raise ZoomQAError(f"{path}: is damaged ({first_line(error)})") from error

    def save(self, folder: Path) -> None:
        write_versioned(folder / FILE, FORMAT_VERSION, asdict(self))

    def around(self, question: str) -> tuple[str, str]:
        """What goes before the context, and what after."""
        template = self.yes_or_no if asks_yes_or_no(question) else self.general
        before, _, after = template.partition("{context}")
        return before.replace("{question}", question).strip(), after.replace("{question}", question)

    def text(self, question: str, context: str) -> str:
        before, after = self.around(question)
        return f"{before} {context}{after}".lstrip()

    def is_refusal(self, text: str) -> bool:
        return bool(self.refusal) and text.lower().startswith(self.refusal)


# Only wordings that a model met in its own training work: others halve flan-t5's score.
_T5 = "question: {question} context: {context}"
PLAIN = Prompts(_T5, _T5)
FLAN = Prompts(
    general='{context} {question} (If the question is unanswerable, say "unanswerable")',
    yes_or_no="{context} Answer this question, making sure that the answer is supported by the "
    "text: {question} OPTIONS: - no - yes",
    refusal="unanswerable",
)
