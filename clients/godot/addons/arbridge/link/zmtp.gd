extends RefCounted
## One connection of a ZeroMQ DEALER that logs in with PLAIN (ZMTP 3.0). Bytes in, bytes out.

enum Stage { GREETING, WELCOME, READY, OPEN }

const MAX_MESSAGE_BYTES := 16 * 1024 * 1024
## Further frames wait for the next call, so that a flood cannot hold up the game.
const MAX_FRAMES_AT_ONCE := 128
const _GREETING_BYTES := 64
const _MORE := 1
const _LONG := 2
const _COMMAND := 4

var stage := Stage.GREETING
## Why the connection is of no more use; empty while it is.
var error := ""
## Whether the error is that the server refused the login.
var refused := false
## Whether whole frames may be waiting for the next [method receive].
var backlogged := false
## What is still to be written to the socket.
var outgoing := PackedByteArray()

var _incoming := PackedByteArray()
var _login: PackedByteArray


## [param password] has at most 255 bytes.
func _init(user: String, password: PackedByteArray) -> void:
	outgoing = "ff00000000000000007f0300".hex_decode() + "PLAIN".to_ascii_buffer()
	outgoing.append_array("00".repeat(_GREETING_BYTES - outgoing.size()).hex_decode())
	_login = _word("HELLO") + _word(user) + PackedByteArray([password.size()]) + password


## Adds one message to [member outgoing].
func send(body: PackedByteArray, flags := 0) -> void:
	if body.size() < 256:
		outgoing.append(flags)
		outgoing.append(body.size())
	else:
		outgoing.append(flags | _LONG)
		for shift in range(56, -8, -8):
			outgoing.append(body.size() >> shift & 0xFF)
	outgoing.append_array(body)


## Takes bytes from the socket, cut anywhere, and gives the messages that they complete.
func receive(bytes: PackedByteArray) -> Array[PackedByteArray]:
	var messages: Array[PackedByteArray] = []
	_incoming.append_array(bytes)
	if stage == Stage.GREETING and not _read_greeting():
		return messages
	var at := 0
	var frames := 0
	var size := _incoming.size()
	while at + 2 <= size and frames < MAX_FRAMES_AT_ONCE and error.is_empty():
		var flags := _incoming[at]
		var start := at + (9 if flags & _LONG else 2)
		if start > size:
			break
		var length := _incoming[at + 1]
		if flags & _LONG:
			var digits := _incoming.slice(at + 1, start)
			digits.reverse()
			length = digits.decode_s64(0)
		if length < 0 or length > MAX_MESSAGE_BYTES:
			error = "a message is larger than %d bytes" % MAX_MESSAGE_BYTES
		elif flags & _MORE or (stage != Stage.OPEN and not flags & _COMMAND):
			error = "a frame is out of place"
		elif start + length > size:
			break
		else:
			at = start + length
			frames += 1
			if stage != Stage.OPEN:
				_shake_hands(_incoming.slice(start, at))
			elif not flags & _COMMAND:
				messages.append(_incoming.slice(start, at))
	backlogged = frames == MAX_FRAMES_AT_ONCE
	if at > 0:
		_incoming = _incoming.slice(at)
	return messages


func _read_greeting() -> bool:
	var size := _incoming.size()
	if (size > 0 and _incoming[0] != 0xFF) or (size > 10 and (_incoming[9] != 0x7F or _incoming[10] < 3)):
		error = "what listens there is not arbridge"
	if error or size < _GREETING_BYTES:
		return false
	_incoming = _incoming.slice(_GREETING_BYTES)
	send(_login, _COMMAND)
	stage = Stage.WELCOME
	return true


func _shake_hands(command: PackedByteArray) -> void:
	var expected := _word("WELCOME" if stage == Stage.WELCOME else "READY")
	if command.slice(0, expected.size()) != expected:
		refused = true
		error = "the login was refused"
	elif stage == Stage.WELCOME:
		var kind := _property("Socket-Type", "DEALER".to_ascii_buffer())
		var identity := _property("Identity", Crypto.new().generate_random_bytes(16))
		send(_word("INITIATE") + kind + identity, _COMMAND)
		stage = Stage.READY
	else:
		stage = Stage.OPEN


static func _word(text: String) -> PackedByteArray:
	return PackedByteArray([text.length()]) + text.to_ascii_buffer()


static func _property(name: String, value: PackedByteArray) -> PackedByteArray:
	return _word(name) + PackedByteArray([0, 0, 0, value.size()]) + value
