import os
import subprocess
import sys

import pytest


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the report is GNU OpenMP's")
@pytest.mark.parametrize(("chosen", "spins"), [(None, False), ("ACTIVE", True)])
def test_threads_sleep_unless_the_user_says_otherwise(chosen, spins):
    environment = {k: v for k, v in os.environ.items() if "OMP_" not in k}
    environment |= {"OMP_DISPLAY_ENV": "VERBOSE"} | ({"OMP_WAIT_POLICY": chosen} if chosen else {})
    script = "import os, zoomqa.readers.seq2seq; print(os.environ.get('OMP_WAIT_POLICY'))"
    result = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True
    )
    assert "GOMP_SPINCOUNT" in result.stderr
    assert ("GOMP_SPINCOUNT = '0'" not in result.stderr) == spins
    assert result.stdout.strip() == str(chosen)
