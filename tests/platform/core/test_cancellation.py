import asyncio
import threading
import time

from zoomqa.core.cancellation import cancelled_on_exit, on_threads, until_cancelled


def test_a_thread_stops_once_its_request_is_cancelled():
    done, began = [], threading.Event()

    def step(number):
        began.set()
        time.sleep(0.01)
        done.append(number)

    async def request():
        with cancelled_on_exit():
            await asyncio.to_thread(on_threads, step, range(3000), 2)

    async def client():
        task = asyncio.create_task(request())
        await asyncio.to_thread(began.wait)
        task.cancel()

    asyncio.run(client())  # It waits for the thread.
    assert 0 < len(done) < 3000
    assert list(until_cancelled("ab")) == ["a", "b"]
