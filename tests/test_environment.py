from sessionbrowser.base.config import Environment


def test_a_relative_home_is_taken_from_the_working_folder(tmp_path):
    environment = Environment({"HOME": "backups/laptop"}, tmp_path)
    assert environment.home == tmp_path / "backups" / "laptop"
    assert environment.cache_dir == tmp_path / "backups" / "laptop" / ".cache" / "sessionbrowser"
