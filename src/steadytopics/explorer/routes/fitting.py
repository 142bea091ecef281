"""Making the first model from uploaded files."""

from fastapi import APIRouter, Response

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer.job import Result
from steadytopics.explorer.naming import free_name, new_path
from steadytopics.explorer.open_model import OpenModel
from steadytopics.explorer.rendering import url
from steadytopics.explorer.routes.uploading import Choices, sent_fields
from steadytopics.explorer.routes.visit import Call
from steadytopics.model.topic_model import TopicModel
from steadytopics.progress import log

router = APIRouter()


@router.post("/uploads/{name}/fit")
def fit(call: Call, name: str) -> Response:
    workspace, fields = call.workspace, sent_fields(call.form)
    choices = Choices.model_validate(fields)

    def work() -> Result:
        if workspace.opened:
            raise SteadyTopicsError(
                f"{workspace.name} has been made meanwhile. You can add these files to it."
            )
        paths = workspace.uploads.get(name).paths
        path = new_path(workspace.folder, choices.file_name or free_name(workspace.folder, paths))
        language = choices.language.strip() or None
        model = TopicModel(
            "auto" if choices.topics is None else choices.topics, language=language, meaning=choices.meaning
        )
        model.fit(paths, **choices.reading()).save(path)
        workspace.opened = OpenModel(path)
        workspace.uploads.discard(name)
        log.info("Saved as %s.", path)
        return Result("/")

    return call.start("Find the topics", work, url(f"/uploads/{name}", **fields))
