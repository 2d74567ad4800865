"""Questions and answers written by a teacher model."""

import anyio

from libucks_client.errors import LibucksError
from libucks_client.protocol import Progress
from libucksd.base.job import Job
from libucksd.base.patterns import lazy_regex
from libucksd.thinking import prompts
from libucksd.thinking.providers.cached import CachedProvider
from libucksd.training.samples import Sample

_MAX_SAMPLES = 300
_PAIR = lazy_regex(r"Q\d*:\W*(\w.{8,300})\n\W*A\d*:[ *]*(\S.{0,200})")


async def taught(samples: list[Sample], teacher: CachedProvider, job: Job) -> list[Sample]:
    result, done, total = list(samples), 0, min(len(samples), _MAX_SAMPLES)

    async def quiz(number: int) -> None:
        nonlocal done
        reply = await teacher.complete(prompts.quiz(samples[number].code), 300)
        pairs = {question.strip(): answer.strip() for question, answer in _PAIR.findall(reply.text)}
        result[number] = samples[number]._replace(others=samples[number].others | pairs)
        job.report(Progress(f"Asking {teacher.model}", done := done + 1, total))

    try:
        async with anyio.create_task_group() as tasks:
            for number in range(total):
                tasks.start_soon(quiz, number)
    except* LibucksError as failures:
        raise LibucksError(f"the teacher failed: {failures.exceptions[0]}; try again, or pass --no-teacher") from None
    return result
