"""`codraft reader`: the built-in extractive model."""

import sys

import typer

from codraft.problem import Problem
from codraft.providers import ReaderModel, reader_model
from codraft.running import run
from codraft_agents.reader import DEFAULT_MODEL

LINES_OF_PROGRESS = 10

app = typer.Typer(no_args_is_help=True, help="The built-in model, which reads pasted text on this machine.")


@app.command()
def fetch(model: ReaderModel = DEFAULT_MODEL) -> None:
    """Get and prepare the model now, so that the server need not. Prints the folder that holds it."""
    from codraft_agents.reader import process
    from codraft_agents.reader.messages import NotPrepared, Progress
    from codraft_agents.reader.model.folder import prepared_folder

    model, last_step = reader_model(model), -1

    def report(progress: Progress) -> None:
        nonlocal last_step
        if (step := int(progress.share * LINES_OF_PROGRESS)) > last_step:
            last_step = step
            print(f"{progress.share:4.0%}  {progress.text}", file=sys.stderr, flush=True)

    async def main() -> None:
        await process.prepare(model, report)
        worker = process.Worker(model)
        await worker.load()
        await worker.close()

    try:
        run(main())
    except NotPrepared as cause:
        raise Problem(str(cause)) from None
    print(prepared_folder(model))
