from zoomqa.pipeline.confidence import DEFAULT_THRESHOLD, Calibration
from zoomqa.pipeline.read import _calibration
from zoomqa.readers import PRETRAINED_READER, reader_class
from zoomqa.settings.saved import SavedModel


def test_large_is_a_name_unless_the_user_has_such_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert reader_class("large").endswith("LargeReader")
    (tmp_path / "large").mkdir()
    assert reader_class("large") == PRETRAINED_READER


def test_it_has_a_calibration_of_its_own():
    model = SavedModel.load(None)
    own = _calibration(model, "large")
    assert own.threshold > DEFAULT_THRESHOLD
    assert own != Calibration.load(model.folder)
