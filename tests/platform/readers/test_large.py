from zoomqa.pipeline.confidence import DEFAULT_THRESHOLD, load_calibration
from zoomqa.readers import PRETRAINED_READER, reader_class
from zoomqa.settings.saved import SHIPPED


def test_large_is_a_name_unless_the_user_has_such_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert reader_class("large").endswith("LargeReader")
    (tmp_path / "large").mkdir()
    assert reader_class("large") == PRETRAINED_READER


def test_it_has_a_calibration_of_its_own():
    (own, *_), (fast, *_) = (load_calibration(SHIPPED / name) for name in ("large", "fast"))
    assert own.threshold > DEFAULT_THRESHOLD
    assert own != fast
