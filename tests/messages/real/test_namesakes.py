from messages.real import open_folder


def test_agents_of_one_name_on_two_devices_are_two_holders(tmp_path):
    east, west = (
        open_folder(tmp_path / "world", state=tmp_path / name, person=name)
        for name in ("Ada", "Bo")
    )
    assert east.agent("scout").me().key != west.agent("scout").me().key
    assert east.participants().ambiguous == ("scout",)
