"""A model's chat template, reduced to the marks that stand between a conversation's turns.

So transformers is not needed to answer, and no user's text can be taken for such a mark.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

FILE = "template.json"

_ROLES = ("system", "user", "assistant", "user")
_SLOT = "SLOT7F3A"


@dataclass(frozen=True)
class Template:
    """Each is a list of token ids."""

    opening: list[int]
    after_system: list[int]
    after_user: list[int]
    after_assistant: list[int]
    before_reply: list[int]
    stops: list[int]  # Any of them ends a reply.

    @classmethod
    def of(cls, tokenizer: Any) -> "Template":
        """From one of transformers' tokenizers."""
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template, so it is not instruction-tuned")
        turns = [{"role": role, "content": f"{_SLOT}{n}"} for n, role in enumerate(_ROLES)]
        text = tokenizer.apply_chat_template(
            turns, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        parts = re.split(rf"{_SLOT}(\d)", text)
        if parts[1::2] != list("0123"):
            raise ValueError("its chat template drops or moves a turn")
        marks = [tokenizer.encode(part, add_special_tokens=False) for part in parts[::2]]
        ends = set(marks[3][:1]) & set(tokenizer.added_tokens_decoder)
        return cls(*marks, stops=sorted({tokenizer.eos_token_id, *ends}))  # type: ignore[misc]

    @classmethod
    def load(cls, folder: Path) -> "Template":
        return cls(**json.loads((folder / FILE).read_text()))

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(asdict(self)))

    def history(self, system: list[int], turns: Sequence[tuple[list[int], list[int]]]) -> list[int]:
        """Up to where the user's next turn begins."""
        tokens = self.opening + system + self.after_system
        for user, assistant in turns:
            tokens += user + self.after_user + assistant + self.after_assistant
        return tokens
