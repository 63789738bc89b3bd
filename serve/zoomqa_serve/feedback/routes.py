"""The routes for feedback and corrections. Each runs in a thread, as it reads files."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query

from zoomqa_serve.access import NOTHING
from zoomqa_serve.feedback import schemas
from zoomqa_serve.feedback.moderation import Moderation
from zoomqa_serve.feedback.recorder import Recorder
from zoomqa_serve.guards import CurrentCaller


def _page(
    offset: Annotated[int, Query(ge=0)] = 0, limit: Annotated[int, Query(ge=1, le=100)] = 20
) -> slice:
    return slice(offset, offset + limit)


async def _owns_some(caller: CurrentCaller) -> None:
    if caller.owned == NOTHING:
        raise HTTPException(403, "feedback is shown only to those who may change a folder")


def add_feedback(routes: APIRouter, recorder: Recorder) -> None:
    async def moderation_for(caller: CurrentCaller) -> Moderation:
        return Moderation(recorder.store, recorder.index, caller)

    Moderating = Annotated[Moderation, Depends(moderation_for)]
    Page = Annotated[slice, Depends(_page)]
    for_owners: dict[str, Any] = {"dependencies": [Depends(_owns_some)]}

    @routes.post("/feedback", response_model=schemas.MarkBody)
    def mark(caller: CurrentCaller, moderation: Moderating, request: schemas.MarkRequest) -> Any:
        """Marks an answer that you were given, in place of any earlier mark."""
        return moderation.shown_mark(recorder.mark(caller, request))

    @routes.get("/feedback", response_model=schemas.RecordsResponse, **for_owners)
    def records(moderation: Moderating, page: Page, list: schemas.ListName = "asked") -> Any:
        """What was asked most, refused, or marked, about the folders that you may change."""
        return moderation.records(list, page)

    @routes.delete("/feedback", response_model=schemas.DeletedResponse)
    def delete(moderation: Moderating, id: Annotated[list[str], Query(max_length=100)]) -> Any:
        """Deletes records that are your own, or that you may see."""
        return {"deleted": moderation.delete(id)}

    @routes.post("/corrections", response_model=schemas.CorrectionBody, **for_owners)
    def accept(moderation: Moderating, request: schemas.CorrectionRequest) -> Any:
        """From now on, this question and its rewordings get this answer."""
        return moderation.accept(request)

    @routes.get("/corrections", response_model=schemas.CorrectionsResponse, **for_owners)
    def corrections(moderation: Moderating, page: Page) -> Any:
        """Those whose evidence is in the folders that you may change, the newest first."""
        return moderation.corrections(page)

    @routes.delete("/corrections", response_model=schemas.DeletedResponse, **for_owners)
    def withdraw(moderation: Moderating, id: str) -> Any:
        """Deletes a correction."""
        return {"deleted": moderation.withdraw(id)}
