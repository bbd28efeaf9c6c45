joulemark(1)

# NAME

joulemark - measure the energy of a model or of any command

# SYNOPSIS

*joulemark* _COMMAND_ [_OPTION_...]

*joulemark* *--help* | *--version*

# DESCRIPTION

joulemark reads the machine's energy sensors while a command runs. It reports
joules for the run, for each region that the command marks, and for each token,
forecast or other unit of work. It also says how sure each figure is, and which
hardware no sensor saw.

Every figure is of one kind:

*measured*
	Read from a sensor, or computed from such figures alone.

*estimated*
	A power model or an assumption went into it.

*borrowed*
	Someone else's published figure.

*missing*
	Unknown, with the reason. It is never taken for zero.

A program marks regions with *jm_begin*(3) or the Python package *joulemark*,
and a script with *joulemark-mark*(1). Outside the meter, marks do nothing.

Where a command takes a _RUN_, that is a stored run's id, name or path.

# COMMANDS

@COMMANDS@

# ENVIRONMENT

*JOULEMARK_DIR*
	Where runs are stored, in place of _./joulemark-runs_.

*JOULEMARK_SHELLY_PASSWORD*, *JOULEMARK_TASMOTA_PASSWORD*, *JOULEMARK_REDFISH_PASSWORD*, *JOULEMARK_HOME_ASSISTANT_TOKEN*, *JOULEMARK_SERVE_TOKEN*
	The secret of a meter that *--sensor* names.

*JOULEMARK_API_KEY*
	The key for the server of *llm* or *score*. A server on loopback gets
	*OPENAI_API_KEY* if this is unset.

*JOULEMARK_JOB*, *JOULEMARK_RANK*, *JOULEMARK_RANKS*
	Make *run* one rank of a job, as *srun* and *mpirun* do by themselves.

*JOULEMARK_SYSFS*
	Replaces _/sys_, for containers and tests.

*JOULEMARK_MARKS*, *JOULEMARK_RUN*
	Set for the metered command: where its marks go, and the run's id.

*CUDA_VISIBLE_DEVICES*, *ROCR_VISIBLE_DEVICES*, *HIP_VISIBLE_DEVICES*
	The GPUs that are metered, unless *--gpu* names others.

*NO_COLOR*
	Turns colour off.

# FILES

_joulemark-runs/ID/trace.csv_
	A run's readings and marks, from which every figure can be computed again.

_joulemark-runs/ID/run.json_
	Its figures and provenance. A live or killed run has only its trace.

# EXIT STATUS

0 for success, 1 for a failure and 2 for a bad option or argument.

*joulemark run* exits with its command's status, or dies of the same signal. It
exits with 127 if the command is not there, and 126 if it cannot be executed.

# EXAMPLES

See what can be metered here, meter a script, and read its result as JSON:

```
joulemark sensors
joulemark run --name baseline -- python train.py
joulemark show baseline --json -
```

# SEE ALSO

*jm_begin*(3), *jm_metric*(3), *jm_marks_status*(3), *jm_live_start*(3),
*jm_live_read*(3)

The manual is installed in _share/doc/joulemark_.
