"""Writes an exchange with each kind of server into the folder that it is given."""

import sys
from pathlib import Path

SEEDS = [
    'L{"data": [{"id": "m", "owned_by": "llamacpp", "meta": {"n_params": 9}}]}\f'
    ': ping\n\ndata: {"choices": [{"delta": {"content": "a", "reasoning": "b"}, '
    '"logprobs": {"content": [{}]}, "finish_reason": "stop"}]}\n\n'
    'data: {"usage": {"prompt_tokens": 1, "completion_tokens": 2}}\n\n'
    "data: [DONE]\n\f"
    '{"total_slots": 1, "default_generation_settings": {"n_ctx": 9}}',
    'L{"data": [{"id": "m"}]}\f'
    '{"version": "1"}\f{"choices": [{"message": {"content": "a"}}]}\f'
    '{"models": [{"name": "m", "size": 2, "size_vram": 1}]}',
    'L!{"error": {"message": "token: x"}}',
    'P# TYPE a counter\nvllm:prompt_tokens_total{a="b} c"} 1e3 5\n'
    "llamacpp:tokens_predicted_total 2\n",
    '0{"type": "a"}\f{"meters": [{"power": 2, "total": 9, "is_valid": true}]}',
    '0{"gen": 2}\f{"switch:0": {"apower": 2, "aenergy": {"total": 9}}}',
    '1{"StatusSNS": {"ENERGY": {"Power": [1, 2], "Total": [3, 4]}}}',
    '2{"Members": [{"@odata.id": "/redfish/v1/Chassis/1"}]}\f'
    '{"Power": {"@odata.id": "/redfish/v1/Chassis/1/Power"}}\f'
    '{"PowerControl": [{"PowerConsumedWatts": 9}]}\f{"PowerWatts": {"Reading": 9}}',
    'S{"format": 1, "machine": "m", "sensors": [{"id": "a", "name": "b", "method": "c", '
    '"boundary": "gpu-board", "role": "part", "facts": {"index": 0}, "limit_w": 9}], '
    '"blind_spots": [{"name": "a", "boundary": "dram", "reason": "b"}]}'
    + '\f{"now_ns": 5, "next": 0}'
    * 3
    + '\f{"now_ns": 9, "next": 1, "instance": "a", "continues": true, "records": ['
    '["counter", 1, 0, 5, 0, 0, "", ""], ["counter", 900000, 1, 6, 0, 0, "", ""], '
    '["gauge", 2, 0, 5, null, 0, "", ""], ["cadence", 3, 0, 0, 0, 0, "", "{}"], '
    '["gap", 4, 0, 0, 0, 0, "gauge", ""], ["state", 5, 0, 40, 0, 1, "", ""], '
    '["note", 6, 0, 0, 0, 0, "a", "b"]]}',
    '3{"state": "4.5", "attributes": {"unit_of_measurement": "kW"}}',
]

for number, seed in enumerate(SEEDS):
    Path(sys.argv[1], f"seed-{number}").write_text(seed)
