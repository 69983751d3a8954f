import os

import pytest
from support import ROOT

import pathwave


@pytest.fixture(params=["cpu", "gpu"])
def backend(request):
    is_required = os.environ.get("PATHWAVE_REQUIRE_GPU")
    if request.param == "gpu" and not is_required and not pathwave.gpus():
        pytest.skip("there is no GPU adapter")
    return request.param


@pytest.fixture
def in_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)
