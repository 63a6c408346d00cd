extends Node
## The game's sounds, computed when it starts.

const _RATE := 22050
const _PENTATONIC: Array[int] = [0, 2, 4, 7, 9, 12, 14, 16, 19, 21, 24]

var _bell := _synthesise(0.9, _bell_wave)
var _knock := _synthesise(0.15, _knock_wave)
var _fall := _synthesise(0.6, _fall_wave)
var _whoosh := _synthesise(0.8, _whoosh_wave)
var _voices: Array[AudioStreamPlayer] = []


func _ready() -> void:
	for i in 10:
		_voices.append(AudioStreamPlayer.new())
		add_child(_voices[i])


## [param step] climbs a pentatonic scale, so that any run of them is in tune.
func chime(step: int) -> void:
	_play(_bell, pow(2.0, _PENTATONIC[clampi(step, 0, _PENTATONIC.size() - 1)] / 12.0))


func tune(steps: Array[int], gap: float) -> void:
	var tween := create_tween()
	for step in steps:
		tween.tween_callback(chime.bind(step)).set_delay(gap)


## [param strength] is from 0 to 1.
func knock(strength: float) -> void:
	_play(_knock, 0.8 + 0.8 * strength)


func fall() -> void:
	_play(_fall, 1.0)


func whoosh() -> void:
	_play(_whoosh, 1.0)


func _play(stream: AudioStream, pitch: float) -> void:
	_voices.push_front(_voices.pop_back())
	_voices[0].stream = stream
	_voices[0].pitch_scale = pitch
	_voices[0].play()


static func _bell_wave(t: float) -> float:
	var phase := TAU * 392.0 * t
	return (
		(sin(phase) + 0.4 * sin(2.0 * phase) * exp(-6.0 * t) + 0.25 * sin(5.4 * phase) * exp(-20.0 * t)) * exp(-5.0 * t)
	)


static func _knock_wave(t: float) -> float:
	return 1.5 * sin(TAU * (330.0 * t - 500.0 * t * t)) * exp(-30.0 * t)


static func _fall_wave(t: float) -> float:
	return 1.3 * sin(TAU * (300.0 * t - 180.0 * t * t) + sin(TAU * 9.0 * t)) * exp(-3.0 * t)


static func _whoosh_wave(t: float) -> float:
	return (sin(TAU * (90.0 * t + 500.0 * t * t)) + randf_range(-0.4, 0.4)) * exp(-4.0 * t)


# Faded in and out, so that it does not click.
static func _synthesise(seconds: float, wave: Callable) -> AudioStreamWAV:
	var count := int(seconds * _RATE)
	var samples := PackedByteArray()
	samples.resize(2 * count)
	for i in count:
		var fade := minf(minf(i / 40.0, (count - i) / 800.0), 1.0)
		samples.encode_s16(2 * i, int(6000 * fade * wave.call(float(i) / _RATE)))
	var stream := AudioStreamWAV.new()
	stream.format = AudioStreamWAV.FORMAT_16_BITS
	stream.mix_rate = _RATE
	stream.data = samples
	return stream
