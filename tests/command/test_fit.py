"""What `fit` makes of sound models."""

import json

import model_files as write
import pytest
from model_files import F16, F32, Q4_K, Q8_0, field, onnx_tensor
from workings import check_workings

KIB, MIB, GIB = 2**10, 2**20, 2**30
QWEN = {
    "0.5B": (24, 896, 4864, 14, 2),
    "1.5B": (28, 1536, 8960, 12, 2),
    "3B": (36, 2048, 11008, 16, 2),
}


def qwen(machine, size="1.5B"):
    return write.safetensors(
        machine.folder / size / "model.safetensors", *write.qwen2(*QWEN[size])
    ).parent


def sizes(fit):
    return fit["parameters"]["value"], fit["weights"]["value"]


def checkpoint(machine, tensors, config=None):
    return machine.json("fit", write.safetensors(machine.folder / "m.safetensors", tensors, config))


@pytest.mark.parametrize(
    ("size", "parameters", "shown", "fits"),
    [
        ("0.5B", 494_032_768, "988 MB 942 MiB", True),
        ("1.5B", 1_543_714_304, "3.09 GB 2.88 GiB", True),
        ("3B", 3_085_938_688, "6.17 GB 5.75 GiB", False),
    ],
)
def test_the_published_sizes_of_qwen_on_a_4_gb_card(machine, size, parameters, shown, fits):
    fit = machine.json("fit", qwen(machine, size), "--memory", "4GB")
    assert sizes(fit) == (parameters, 2 * parameters)
    assert (fit["name"], fit["precision"], fit["weights"]["kind"]) == (size, "bf16", "measured")
    assert (fit["devices"][0]["memory_bytes"], fit["devices"][0]["fits"]) == (4 * GIB, fits)
    text = " ".join(machine.call("show").stdout.split())
    assert f"{parameters:,} parameters" in text and shown in text and "a floor" in text
    assert ("do not fit" in text) != fits


def test_the_longest_context_is_the_last_that_fits(machine):
    def verdict(*options):
        return machine.json("fit", qwen(machine), "--memory", "3GiB", *options)["devices"][0]

    # 133,796,864 bytes are left, and 256 tokens take 256 x 28 x 2 x 2 x 128 x 2 = 7,340,032.
    assert verdict()["longest_context"] == 18 * 256
    assert verdict("--context", "4608")["fits"]
    assert not verdict("--context", "4609")["fits"]
    assert verdict("--sequences", "4")["longest_context"] == 4 * 256
    assert verdict("--kv-precision", "q8_0")["longest_context"] == 34 * 256
    assert verdict("--precision", "4-bit")["longest_context"] == 32768
    assert verdict("--precision", "float32")["longest_context"] == 0


def test_a_count_alone_gives_estimates_and_no_cache(machine):
    fit = machine.json("fit", "--params", "3.09e9", "--memory", "4GB")
    assert sizes(fit) == (3.09e9, 6.18e9)
    assert (fit["weights"]["kind"], fit["kv_cache"]["value"]) == ("estimated", None)
    assert (fit["floor"]["low"], fit["floor"]["high"]) == (6.18e9, None)
    assert [
        (o["precision"], o["weights"]["value"], o["devices"][0]["fits"])
        for o in fit["other_precisions"]
    ] == [("f32", 12.36e9, False), ("int8", 3.09e9, True), ("int4", 1.545e9, True)]


@pytest.mark.parametrize(
    ("params", "memory", "count", "size"),
    [
        ("7B", "24 gb", 7e9, 24 * GIB),
        ("1.5b", "1.5GiB", 1.5e9, 1.5 * GIB),
        ("135M", "512M", 135e6, 512 * MIB),
        ("60k", "256KiB", 60e3, 256 * KIB),
        ("1,026,408,232,448", "262144", 1_026_408_232_448, 256 * KIB),
    ],
)
def test_sizes_are_read_as_people_type_them(machine, params, memory, count, size):
    fit = machine.json("fit", "--params", params, "--memory", memory)
    assert (fit["parameters"]["value"], fit["devices"][0]["memory_bytes"]) == (count, size)


@pytest.mark.parametrize(
    "option",
    [
        "--memory=4",
        "--memory=1,500GB",
        "--memory=-4GB",
        "--params=8x7B",
        "--params=1.5",
        "--params=1e99",
        "--context=0",
        "--precision=q4_k_m",
        "--sequences=1.5",
    ],
)
def test_a_doubtful_option_is_refused(machine, option):
    done = machine.call("fit", "--params=7B", option)
    assert done.returncode == 2 and option.split("=")[0] + " takes" in done.stderr
    assert not machine.runs.exists()


def test_the_verdict_is_for_each_simulated_gpu_and_for_all(machine):
    assert machine.json("fit", "--params=70B")["devices"] == []
    machine.add_gpus(100, 100)
    devices = machine.json("fit", "--params=70B")["devices"]
    assert [(d["memory_bytes"] / GIB, d["fits"]) for d in devices] == [
        (80, False),
        (80, False),
        (160, True),
    ]
    assert len(machine.json("fit", "--params=70B", "--gpu=1")["devices"]) == 1


def test_a_gpu_in_slices_gets_no_verdict(machine):
    machine.add_gpus(100, mig=0)
    assert machine.json("fit", "--params=7B")["devices"] == []


def test_a_fit_is_stored_listed_and_shown(machine):
    made = machine.call("fit", qwen(machine), "--memory=4GB", "--name", "mid\x1b[2J")
    (folder,) = machine.runs.iterdir()
    assert [file.name for file in folder.iterdir()] == ["run.json"]
    assert machine.call("show", "mid\x1b[2J").stdout == made.stdout and "\x1b" not in made.stdout
    (head,) = machine.json("list")["runs"]
    assert (head["id"], head["kind"], head["status"]) == (folder.name, "fit", "complete")
    assert machine.call("list").stdout.split()[-2:] == ["fit", "complete"]
    assert "has no trace.csv" in machine.call("show", "--boundary=dram").stderr


def test_a_fit_that_cannot_be_stored_is_still_given(machine):
    machine.runs.touch()
    done = machine.call("fit", "--params=7B")
    assert done.returncode == 0 and "14.0 GB" in done.stdout and "not stored" in done.stderr


@pytest.mark.parametrize(
    "entry", ["", "model.safetensors.index.json", "model-00002-of-00003.safetensors"]
)
def test_any_way_into_a_sharded_model_reads_all_of_it(machine, entry):
    folder = write.shards(machine.folder / "m", write.qwen2(*QWEN["0.5B"])[0], 3)
    write.safetensors(folder / "consolidated.safetensors", {"w": ("F32", 5)})
    fit = machine.json("fit", folder / entry)
    assert (fit["name"], fit["parameters"]["value"], len(fit["files"])) == ("m", 494_032_768, 3)


@pytest.mark.parametrize(
    ("config", "differs", "copies"),
    [
        ({"tie_word_embeddings": True}, False, 1),
        ({}, False, 1),
        ({}, True, 2),
        ({"tie_word_embeddings": False}, False, 2),
    ],
)
def test_tied_weights_count_once(machine, config, differs, copies):
    tensors = {"lm_head.weight": ("F16", 10, 8), "model.embed_tokens.weight": ("F16", 10, 8)}
    path = write.safetensors(machine.folder / "m.safetensors", tensors, config)
    path.write_bytes(path.read_bytes()[:-1] + bytes([differs]))
    assert sizes(machine.json("fit", path)) == (80 * copies, 160 * copies)


def test_buffers_are_not_parameters(machine):
    tensors = {
        "w": ("F32", 4, 4),
        "scalar": ("F32",),
        "none": ("F32", 0, 9),
        "bn.running_mean": ("F32", 4),
        "h.0.attn.bias": ("F32", 1, 1, 64, 64),
        "embeddings.position_ids": ("I64", 1, 512),
    }
    assert sizes(checkpoint(machine, tensors)) == (17, 21 * 4)


# Each holds one 256 x 128 matrix.
QUANTISED = [
    (
        {"quant_method": "gptq", "bits": 4},
        {
            "qweight": ("I32", 16, 256),
            "qzeros": ("I32", 1, 32),
            "scales": ("F16", 1, 256),
            "g_idx": ("I32", 128),
        },
    ),
    ({"quant_method": "gptq", "bits": 3}, {"qweight": ("I32", 12, 256)}),
    ({"quant_method": "awq", "bits": 4}, {"qweight": ("I32", 128, 32), "scales": ("F16", 1, 256)}),
    (
        {"load_in_4bit": True},
        {
            "weight": ("U8", 16384, 1),
            "weight.absmax": ("F32", 512),
            "weight.quant_state.bitsandbytes__nf4": ("U8", 80),
        },
    ),
    ({"load_in_4bit": True, "bnb_4bit_quant_storage": "bfloat16"}, {"weight": ("BF16", 8192, 1)}),
    ({"load_in_8bit": True}, {"weight": ("I8", 256, 128), "SCB": ("F32", 256)}),
    ({"quant_method": "mxfp4"}, {"up_blocks": ("U8", 256, 4, 16), "up_scales": ("U8", 256, 4)}),
    ({"quant_method": "fp8"}, {"weight": ("F8_E4M3", 256, 128), "weight_scale_inv": ("F32", 2, 1)}),
    (
        {
            "quant_method": "compressed-tensors",
            "config_groups": {
                "a": {"weights": {"num_bits": 4}, "input_activations": {"num_bits": 8}}
            },
        },
        {
            "weight_packed": ("I32", 256, 16),
            "weight_scale": ("F16", 256, 1),
            "weight_shape": ("I64", 2),
        },
    ),
    ({"bits": 4, "quant_method": "mlx"}, {"weight": ("U32", 256, 16), "biases": ("F16", 256, 2)}),
]


@pytest.mark.parametrize(("settings", "tensors"), QUANTISED)
def test_packed_weights_count_for_what_they_hold(machine, settings, tensors):
    fit = checkpoint(
        machine, {f"q.{k}": v for k, v in tensors.items()}, {"quantization_config": settings}
    )
    stored = (machine.folder / "m.safetensors").read_bytes()
    assert sizes(fit) == (256 * 128, len(stored) - 8 - int.from_bytes(stored[:8], "little"))


@pytest.mark.parametrize(
    "settings",
    [
        None,
        {"quant_method": "new", "bits": 4},
        {"quant_method": "gptq", "bits": 4, "dynamic": {"mlp": {"bits": 8}}},
    ],
)
def test_an_unknown_packing_leaves_the_count_missing(machine, settings):
    fit = checkpoint(machine, {"q.qweight": ("I32", 16, 256)}, {"quantization_config": settings})
    assert sizes(fit) == (None, 16384) and "packed" in fit["parameters"]["reason"]
    assert "cannot be counted" in machine.call("show").stdout


@pytest.mark.parametrize(
    ("dtype", "config", "count"),
    [
        ("U8", None, None),
        ("I8", None, 64),
        ("I8", {"quantization_config": {"quant_method": "aqlm"}}, None),
    ],
)
def test_a_byte_is_one_weight_only_where_that_is_certain(machine, dtype, config, count):
    fit = checkpoint(machine, {"q.weight": (dtype, 8, 8), "q.weight_scale": ("F32", 8)}, config)
    assert sizes(fit) == (count, 96)


SHAPE = {"block_count": 6, "embedding_length": 256, "attention.head_count": 8}
CONFIG = {
    "architectures": ["XForCausalLM"],
    "num_hidden_layers": 6,
    "hidden_size": 256,
    "num_attention_heads": 8,
}
WINDOWED = 1024 + 512


@pytest.mark.parametrize(
    ("family", "settings", "elements"),
    [
        ("llama", {}, 6 * 4096 * 512),
        ("llama", {"attention.head_count_kv": [1, 1, 2, 2, 0, 4]}, 4096 * 10 * 64),
        ("qwen3", {"attention.key_length": 128, "attention.value_length": 64}, 6 * 4096 * 8 * 192),
        ("gemma3", {"attention.sliding_window": 1024}, (4096 + 5 * WINDOWED) * 512),
        (
            "new",
            {
                "attention.sliding_window": 1024,
                "attention.sliding_window_pattern": [True, False] * 3,
                "attention.shared_kv_layers": 1,
            },
            (2 * 4096 + 3 * WINDOWED) * 512,
        ),
        (
            "deepseek2",
            {
                "attention.head_count_kv": 1,
                "attention.key_length": 576,
                "attention.key_length_mla": 192,
            },
            6 * 4096 * 576,
        ),
        ("new", {"attention.sliding_window": 1024}, None),
        ("jamba", {"ssm.state_size": 16}, None),
        ("bert", {"attention.causal": False}, None),
        ("llama", {"attention.head_count": 0}, None),
        ("llama", {"block_count": 2**31}, None),
    ],
)
def test_the_cache_of_a_gguf(machine, family, settings, elements):
    path = write.gguf(
        machine.folder / "m.gguf", write.gguf_keys(family, SHAPE | settings), {"w": (F32, 8)}
    )
    assert machine.json("fit", path)["kv_cache"]["value"] == (elements and 2 * elements)


@pytest.mark.parametrize(
    ("settings", "elements"),
    [
        ({"num_key_value_heads": 2, "head_dim": None}, 6 * 4096 * 128),
        ({"head_dim": 128, "max_position_embeddings": 1000}, 6 * 1024 * 2048),
        ({"multi_query": True}, 6 * 4096 * 64),
        ({"kv_lora_rank": 512, "qk_rope_head_dim": 64}, 6 * 4096 * 576),
        (
            {"sliding_window": 1024, "layer_types": ["sliding_attention", "full_attention"] * 3},
            3 * (4096 + WINDOWED) * 512,
        ),
        ({"text_config": CONFIG | {"num_hidden_layers": 2}}, 2 * 4096 * 512),
        ({"layer_types": ["linear_attention", "full_attention"] * 3}, None),
        ({"mamba_d_state": 16, "time_step_limit": [0.0, float("inf")]}, None),
        ({"model_type": "gemma3_text"}, None),
        ({"is_encoder_decoder": True}, None),
    ],
)
def test_the_cache_of_a_checkpoint(machine, settings, elements):
    fit = checkpoint(machine, {"w": ("F32", 8)}, CONFIG | settings)
    assert fit["kv_cache"]["value"] == (elements and 2 * elements)


@pytest.mark.parametrize("order", ["<", ">"])
def test_a_split_gguf_in_either_byte_order(machine, order):
    keys = write.gguf_keys("llama", SHAPE) | {"split.count": 2, "tokenizer.ggml.tokens": ["a", "é"]}
    first = {"a": (Q4_K, 512, 10), "rope_freqs.weight": (F32, 4)}
    write.gguf(machine.folder / "m-00001-of-00002.gguf", keys, first, order)
    write.gguf(
        machine.folder / "m-00002-of-00002.gguf", {}, {"b": (Q8_0, 64), "c": (F16, 3)}, order
    )
    fit = machine.json("fit", ".")
    assert sizes(fit) == (5120 + 64 + 3, 20 * 144 + 16 + 2 * 34 + 6)
    assert (fit["precision"], fit["kv_cache"]["value"]) == ("q4_k", 24 * MIB)


def test_onnx_weights_wherever_they_lie_on_a_microcontroller(machine):
    (machine.folder / "outside").write_bytes(bytes(4000))
    outside = field(13, field(1, "location") + field(2, "outside"))
    constant = field(5, field(5, onnx_tensor("c", 10, [5], field(9, bytes(10)))))
    branch = field(5, field(6, field(5, onnx_tensor("b", 3, [7], field(9, bytes(7))))))
    packed = field(1, "x") + field(1, "q") + field(4, "MatMulNBits")
    packed += field(5, field(1, "K") + field(3, 32)) + field(5, field(1, "N") + field(3, 4))
    tensors = [
        field(1, bytes([2, 3])) + field(2, 1) + field(4, bytes(24)),
        onnx_tensor("e", 1, [10, 100], outside),
        onnx_tensor("shape", 7, [2], field(9, bytes(16))),
        onnx_tensor("q", 2, [4, 1, 16], field(9, bytes(64))),
    ]
    graph = [field(5, t) for t in tensors] + [field(1, n) for n in (constant, branch, packed)]
    fit = machine.json(
        "fit", write.onnx(machine.folder / "m.onnx", b"".join(graph)), "--memory=256KiB"
    )
    assert sizes(fit) == (6 + 1000 + 5 + 7 + 128, 24 + 4000 + 16 + 64 + 10 + 7)
    assert fit["parameters"]["kind"] == "estimated" and fit["devices"][0]["fits"]


def test_onnx_sparse_tensors_functions_and_six_bit_floats(machine):
    values = onnx_tensor("v", 1, [3], field(9, bytes(12)))
    sparse = field(1, values) + field(2, onnx_tensor("i", 7, [3], field(9, bytes(24))))
    sixes = [onnx_tensor("s", kind, [8], field(9, bytes(6))) for kind in (27, 28)]
    node = field(5, field(22, sparse)) + field(5, b"".join(field(10, six) for six in sixes))
    function = field(7, field(5, field(5, values)))
    model = field(1, 14) + field(7, field(1, node) + field(15, sparse)) + field(25, function)
    fit = machine.json("fit", machine.write("m.onnx", model))
    assert sizes(fit) == (2 * 3 + 2 * 8 + 3, 2 * (12 + 24) + 2 * 6 + 12)


def test_a_name_in_the_hugging_face_cache(machine):
    machine.env["HF_HUB_CACHE"] = str(machine.folder)
    repository = machine.folder / "models--org--small"
    snapshot = repository / "snapshots/abc"
    write.gguf(snapshot / "s-Q8_0.gguf", {}, {"w": (Q8_0, 64)})
    (snapshot / "model.safetensors").symlink_to(
        write.safetensors(repository / "blobs/1", {"w": ("F32", 9)})
    )
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("abc")
    for reference in "org/small", snapshot:
        fit = machine.json("fit", reference)
        assert (fit["name"], *sizes(fit)) == ("org/small", 9, 36)
    assert sizes(machine.json("fit", "org/small:q8_0")) == (64, 68)


def test_sizes_are_explained(machine):
    settings = {"block_count": 2, "embedding_length": 64, "attention.head_count": 4}
    write.gguf(machine.folder / "m.gguf", write.gguf_keys("llama", settings), {"w": (F16, 64)})
    machine.json("fit", "m.gguf", "--context", "300", "--sequences", "3")
    explained = machine.json("show", "--explain")
    check_workings(explained)
    [cache] = [line for line in explained["workings"] if line.get("name") == "kv_cache"]
    assert cache["filled"] == "(256 * 512 + 0 * 512) * 16 / 8 * 3"


def test_a_name_in_ollamas_store(machine):
    machine.env["OLLAMA_MODELS"] = str(machine.folder)
    write.gguf(machine.folder / "blobs/sha256-1", {}, {"w": (F16, 64)})
    manifest = machine.folder / "manifests/example.org/library/small/latest"
    manifest.parent.mkdir(parents=True)
    layers = [
        {"mediaType": f"application/vnd.ollama.image.{kind}", "digest": f"sha256:{i}"}
        for i, kind in enumerate(["template", "model"])
    ]
    manifest.write_text(json.dumps({"layers": layers}))
    fit = machine.json("fit", "small")
    assert (fit["name"], *sizes(fit)) == ("small:latest", 64, 128)
