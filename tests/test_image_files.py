"""Images, TIFFs and videos as cameras and microscopes write them. Every picture here is simulated or random."""

import os
import struct
import zlib
from fractions import Fraction

import imagecodecs
import numpy as np
import pandas as pd
import pytest
import tifffile
from conftest import INPUTS
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

import lcdesign
from lcdesign import InputError
from lcdesign.textures.frames import frames_of

IMAGES = INPUTS / "images"
RNG = np.random.default_rng(0)
COLOUR = RNG.integers(256, size=(32, 48, 3), dtype=np.uint8)
GREY = COLOUR[..., 0]
STACK = RNG.integers(4096, size=(5, 3, 32, 48), dtype=np.uint16)  # time, channel, height, width


def pictures(path):
    return [frame.pixels() for frame in frames_of([path])]


def features(path, **options):
    return lcdesign.texture_features(path, ["patterns"], **options).drop(columns="file")


@pytest.mark.parametrize(("name", "twin"), [("rgb16-planar", "rgb16-twin"), ("grey-orientation6", "grey-twin")])
def test_tiffs_have_the_features_of_their_twins(name, twin):
    pd.testing.assert_frame_equal(features(IMAGES / f"{name}.tif"), features(IMAGES / f"{twin}.tif"))


def test_an_imagej_stack_with_one_page():
    path = IMAGES / "imagej-one-ifd.tif"
    assert len(pictures(path)) == 10 and np.array_equal(pictures(path), tifffile.imread(path))
    assert list(features(path, every=4)["frame"]) == [0, 4, 8]


def test_thumbnails_are_not_frames():
    assert len(features(IMAGES / "thumbnails")) == 12
    assert list(lcdesign.texture_transitions(IMAGES / "thumbnails")["temperature"]) == [35.5]


@pytest.mark.parametrize("layout", ["marked", "unmarked", "thumbnail first", "beneath", "pyramid", "ome pyramid"])
def test_reduced_images_in_any_layout(tmp_path, layout):
    small = COLOUR[::2, ::2]
    writes = {
        "marked": [(COLOUR, {}), (COLOUR[:30, :40], {"subfiletype": 1})],
        "unmarked": [(COLOUR, {}), (small, {})],
        "thumbnail first": [(small, {"subfiletype": 1}), (COLOUR, {})],
        "beneath": [(small, {"subfiletype": 1, "subifds": 1}), (COLOUR, {})],
    }.get(layout, [(COLOUR, {"subifds": 1}), (small, {"subfiletype": 1})])
    with tifffile.TiffWriter(tmp_path / "a.tif", ome=layout == "ome pyramid") as tiff:
        for pixels, options in writes:
            tiff.write(pixels, **options)
    assert np.array_equal(pictures(tmp_path / "a.tif"), [COLOUR])


@pytest.mark.parametrize(
    ("mode", "compression"),
    [
        *((mode, None) for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "LAB", "I", "F")),
        *(("RGB", codec) for codec in ("tiff_lzw", "packbits", "tiff_adobe_deflate", "jpeg")),
        ("YCbCr", "jpeg"),
        ("YCbCr", "tiff_lzw"),
        ("1", "group4"),
    ],
)
def test_ordinary_tiffs_look_as_in_pillow(tmp_path, mode, compression):
    image = Image.fromarray(COLOUR).convert(mode)
    if mode == "CMYK":
        image = Image.merge(mode, [*image.split()[:3], Image.fromarray(GREY[::-1])])
    image.save(tmp_path / "a.tif", compression=compression)
    with Image.open(tmp_path / "a.tif") as shown:
        wanted = np.asarray(shown.convert("L" if mode in ("1", "L", "LA", "I", "F") else "RGB"))
    assert np.array_equal(np.floor(pictures(tmp_path / "a.tif")[0]), wanted)


@given(
    st.sampled_from(["u1", "u2", "i2", "u4", "f4", "f8"]),
    st.sampled_from(["minisblack", "miniswhite", "contig", "separate"]),
    st.fixed_dictionaries(
        {
            "bigtiff": st.booleans(),
            "byteorder": st.sampled_from("<>"),
            "compression": st.sampled_from([None, "lzw", "zlib"]),
            "tile": st.sampled_from([None, (16, 16)]),
        }
    ),
)
def test_one_stack_however_it_is_stored(tmp_path_factory, dtype, layout, options):
    path, stack = tmp_path_factory.getbasetemp() / "stack.tif", (STACK[:2] // 16).astype(dtype)
    wanted = stack[:, 0] if layout.startswith("minis") else np.moveaxis(stack, 1, -1)
    if layout.startswith("minis"):
        tifffile.imwrite(path, 255 - wanted if layout == "miniswhite" else wanted, photometric=layout, **options)
    else:
        tifffile.imwrite(path, stack if layout == "separate" else wanted, photometric=2, planarconfig=layout, **options)
    found = np.array(pictures(path), dtype=float)
    assert found.shape == wanted.shape and np.ptp(found - wanted) == 0  # where white is zero, only the order is kept


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("kind", ["imagej", "ome", "shaped"])
def test_channels_are_not_time(tmp_path, kind, compression):
    def written(pixels, axes):
        options = {"photometric": "minisblack", "compression": compression, kind: True}
        tifffile.imwrite(tmp_path / "a.tif", pixels, metadata={"axes": axes}, **options)
        return tmp_path / "a.tif"

    colour = np.moveaxis(STACK, 1, -1)
    assert np.array_equal(pictures(written(STACK, "TCYX")), colour)
    assert np.array_equal(pictures(written(STACK[0], "CYX")), colour[:1])
    assert np.array_equal(pictures(written(STACK[:, :2], "TCYX")), STACK[:, :2].sum(axis=1))
    assert np.array_equal(pictures(written(STACK[:, 0], "ZYX")), STACK[:, 0])
    assert "slices" in features(written(STACK, "TZYX"))["reason"].item()
    assert "if they are frames" in features(written(STACK[:, 0], "CYX"))["reason"].item()
    if kind != "imagej":
        assert np.array_equal(pictures(written(STACK.swapaxes(0, 1), "CTYX")), colour)


@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_stacks_of_colour_pictures(tmp_path, kind):
    stack = np.stack([COLOUR, COLOUR[::-1]])
    tifffile.imwrite(tmp_path / "time.tif", stack, metadata={"axes": "TYXS"}, **{kind: True})
    assert np.array_equal(pictures(tmp_path / "time.tif"), stack)
    tifffile.imwrite(tmp_path / "channels.tif", stack, metadata={"axes": "CYXS"}, **{kind: True})
    assert "if they are frames" in features(tmp_path / "channels.tif")["reason"].item()


def test_a_frame_is_read_without_walking_the_stack(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", STACK[:, 0], compression="zlib", metadata=None)
    frames = list(frames_of([tmp_path / "a.tif"]))
    with (tmp_path / "a.tif").open("r+b") as file:
        file.seek(frames[1].planes[0].offset)
        file.write(b"\xff" * 200)
    assert np.array_equal(frames[-1].pixels(), STACK[-1, 0])


@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}, {"imagej": True, "truncate": True}, {"ome": True}])
@pytest.mark.parametrize("share", [0.001, 0.1, 0.5, 0.9])
def test_a_truncated_tiff_has_an_error_row(tmp_path, capfd, options, share):
    tifffile.imwrite(tmp_path / "a.tif", STACK[:, 0], **options)
    os.truncate(tmp_path / "a.tif", int(share * (tmp_path / "a.tif").stat().st_size))
    rows = features(tmp_path / "a.tif")
    assert "truncated" in rows["reason"].iloc[-1] and not capfd.readouterr().err


@given(st.lists(st.tuples(st.integers(4, 250), st.integers(0, 255)), min_size=1, max_size=4))
def test_damaged_tags_give_rows(tmp_path_factory, damage):
    content = bytearray((IMAGES / "thumbnails" / "30.0C.tif").read_bytes())
    for place, value in damage:
        content[place] = value
    path = tmp_path_factory.getbasetemp() / "damaged.tif"
    path.write_bytes(content)
    rows = features(path)
    assert len(rows) and list(rows["status"] == "error") == list(rows["reason"] != "")


def test_a_huge_tiff_is_refused_before_decoding(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", GREY, metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+b") as tiff:
        for tag in ("ImageWidth", "ImageLength"):
            tiff.pages.first.tags[tag].overwrite(13_000)
    assert "megapixels" in features(tmp_path / "a.tif")["reason"].item()


def test_a_file_is_read_by_its_content(tmp_path):
    Image.fromarray(COLOUR).save(tmp_path / "a.tif", "PNG")
    Image.fromarray(COLOUR).save(tmp_path / "a.png", "TIFF")
    assert np.array_equal(pictures(tmp_path / "a.tif") + pictures(tmp_path / "a.png"), [COLOUR, COLOUR])


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_orientation_tags(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    path = tmp_path / f"a.{suffix}"
    Image.fromarray(COLOUR).save(path, exif=exif)
    with Image.open(path) as image:
        assert np.array_equal(pictures(path)[0], ImageOps.exif_transpose(image))


def test_deep_pngs_are_turned_and_damaged_exif_is_passed_over(tmp_path):
    exif, deep = Image.Exif(), np.moveaxis(STACK[0], 0, -1).copy()
    exif[274] = 8
    plain = imagecodecs.png_encode(deep)
    for content, wanted in ((exif.tobytes()[6:], np.rot90(deep)), (b"not EXIF at all", deep)):
        chunk = struct.pack(">I", len(content)) + b"eXIf" + content + struct.pack(">I", zlib.crc32(b"eXIf" + content))
        (tmp_path / "a.png").write_bytes(plain[:33] + chunk + plain[33:])
        assert np.array_equal(pictures(tmp_path / "a.png")[0], wanted)


def test_a_photo_and_a_video_are_as_wide_as_viewers_show_them():
    assert pictures(IMAGES / "exif6.jpg")[0].shape[:2] == (64, 48)
    av = pytest.importorskip("av")
    with av.open(IMAGES / "rotated.mp4") as video:
        first = next(video.decode(video=0))
        assert first.rotation == 90  # anticlockwise
        assert np.array_equal(pictures(IMAGES / "rotated.mp4")[0], np.rot90(first.to_ndarray(format="rgb24")))


@pytest.mark.parametrize("name", ["clock-twin.mp4", "clock-starts-at-60s.mkv", "clock-bframes.avi"])
def test_video_clocks_start_at_the_first_frame(name):
    pytest.importorskip("av")
    assert [frame.seconds for frame in frames_of([IMAGES / name], 3)] == list(range(0, 24, 3))
    assert list(lcdesign.texture_transitions(IMAGES / name, start=30, rate_per_minute=30)["temperature"]) == [36.75]


@pytest.mark.parametrize(
    ("suffix", "codec", "b_frames"),
    [("mp4", "mpeg4", 2), ("mkv", "mpeg4", 2), ("avi", "mjpeg", 0), ("wmv", "wmv2", 0), ("mpg", "mpeg2video", 2)],
)
def test_a_variable_frame_rate(tmp_path, suffix, codec, b_frames):
    av = pytest.importorskip("av")
    ticks = [0, 1, 2, 5, 6, 10, 11, 12, 20, 21]
    with av.open(tmp_path / f"a.{suffix}", "w") as video:
        stream = video.add_stream(codec, rate=25, width=48, height=32, options={"bf": str(b_frames), "qmax": "2"})
        stream.cctx.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for tick in ticks:
            picture = av.VideoFrame.from_ndarray(np.roll(COLOUR, tick**2), format="rgb24")
            picture.pts, picture.time_base = tick, Fraction(1, 25)
            video.mux(stream.encode(picture))
        video.mux(stream.encode())
    assert [25 * frame.seconds for frame in frames_of([tmp_path / f"a.{suffix}"])] == pytest.approx(ticks)


def test_odd_bytes_in_a_video(tmp_path):
    pytest.importorskip("av")
    assert list(features(IMAGES / "degree-sign-title.avi")["status"]) == ["ok"] * 24
    (tmp_path / "a.avi").write_bytes((IMAGES / "degree-sign-title.avi").read_bytes().replace(b"MJPG", b"\xb0QQQ"))
    assert "codec" in features(tmp_path / "a.avi")["reason"].item()


def test_every_is_refused_for_single_images():
    with pytest.raises(InputError, match="`every`"):
        features(IMAGES / "thumbnails", every=2)


@pytest.mark.parametrize("suffix", ["bmp", "tif"])
def test_a_changed_image_does_not_get_its_checkpoint(tmp_path, suffix):
    path, workers = tmp_path / f"a.{suffix}", lcdesign.Workers(1, checkpoint=tmp_path / "kept")
    for second, pixels in enumerate([COLOUR, COLOUR[::-1]]):  # files of one size
        Image.fromarray(pixels).save(path)
        os.utime(path, (second, second))
        for _ in range(2):
            pd.testing.assert_frame_equal(features(path, workers=workers), features(path))
    assert len(list((tmp_path / "kept").iterdir())) == 2


def test_a_time_lapse_is_not_matched_to_the_start_of_its_log(tmp_path):
    (tmp_path / "log.csv").write_text("Time (s),T\n0,27\n1140,46\n")
    with pytest.raises(InputError, match="time-lapse"):
        lcdesign.texture_transitions(INPUTS / "images/clock-twin.mp4", temperatures=tmp_path / "log.csv")


@pytest.mark.parametrize("name", ["clock-starts-at-60s.mkv", "clock-bframes.avi", "degree-sign-title.avi"])
def test_a_truncated_video_says_so(tmp_path, name):
    whole = (INPUTS / "images" / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 9 // 10])
    assert "truncated" in lcdesign.texture_features(tmp_path / name)["reason"].iloc[-1]
