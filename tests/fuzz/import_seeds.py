"""Writes a small file in each format into the folder that it is given."""

import sys
from pathlib import Path

SEEDS = [
    "name,source,citation,boundary,watts,idle,tokens/s,accuracy,questions,parameters,weights\n"
    "a,paper,b,gpu-board,21.2,13,27.7,15%,20,0.5B,1 GB\n",
    "time (ms);power_kw\n0;0,1\n100;[N/A]\n200;0,2\n90000;0,1",
    "date,time,watts,device\n31.05.2024,11:59:58 PM,5,a\n1 Jun 2024,00:00:01.5+02:00,6,a\n",
    "timestamp, index, name, power.draw [W], power.draw.instant [W]\n"
    "2024/05/31 10:00:00.000, 0, T4, 70.00 W, 71 W\n2024/05/31 10:00:00.100, 0, T4, 75 W, 70 W\n",
    "Delta,Time,DRAM_ENERGY (J),GPU0_POWER (mWatts),PACKAGE_ENERGY (J)\n"
    "0,1717152000000,1,9000,65530\n200,1717152000200,2,9000,4\n200,1717152000400,0,9000,9\n",
    "start_time,window_name,elapsed_time,gpu0_energy\n1717152001,a,1,5.0\n1717152000,b,3,9.0\n",
    "timestamp,project_name,run_id,duration,cpu_energy,gpu_energy,energy_consumed,pue\n"
    "2024-05-31T10:00:00,p,r,10,1e-5,2e-5,3e-5,1.5\n2024-05-31T10:00:10,p,,20,,,,1\n",
    '{"results": {"t": {"acc,none": 0.5, "acc_stderr,none": NaN}}, "date": 1717152000,\n'
    '"n-samples": {"t": {"effective": 4}}, "config": {"model_args": "pretrained=m"}}',
    '{"results": {"g": {"name": "g", "sample_len": 4, "acc,none": 0.3, "acc_stderr,none": 0.1},'
    '"t": {"alias": "t", "em": 2}}, "groups": {"g": {}}, "group_subtasks": {"g": ["t"]},'
    '"n-shot": {"g": 5}, "config": {"limit": 4, "model_dtype": "torch.float16",'
    '"model_num_parameters": 7, "model_args": {"model": "m"}}}',
    "timestamp,task_name,project_name,duration,gpu_energy,ram_energy,energy_consumed,gpu_model,"
    "codecarbon_version,on_cloud\n2024-05-31T10:00:00,t,p,10,1e-5,0,1e-5,Tesla,2.3.0,N\n",
    "model,joules,joules per token,seconds,units,unit,precision\nm,9 kJ,2,60,4,image,fp16\n",
    "seconds\tenergy (Wh)\n0\t1\n1\t2\n2\t0.5\n3\t1\n",
    "2024/05/31 10:00:00.000, 0, 70\n2024/05/31 10:00:00.002, 1, 9\n2024/05/31 10:00:01, 0, 7\n",
    "time,power\n0,10\n1,20\n2,20\n3,10\n\f"
    "name,begin,end,units,unit\na,0.5,1.5,3,token\na,1,2,1,token\n",
    "time,watts\n1717152000,10\n1717152009,20\n\f"
    "region,start,stop\na,2024-05-31T10:40:01Z,2024-05-31T10:40:02Z\n",
]

for number, seed in enumerate(SEEDS):
    for option in "-HGCTBDWINP":
        Path(sys.argv[1], f"seed-{number}{option}").write_text(option + seed)
