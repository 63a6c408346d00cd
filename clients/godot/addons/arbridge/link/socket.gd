extends RefCounted
## One attempt to reach the server: look up, connect, log in, then carry messages. It never waits.

const Address := preload("address.gd")
const Clock := preload("clock.gd")
const Zmtp := preload("zmtp.gd")

# Seconds. TCP's own retries are far slower than starting again.
const _CONNECT_TIMEOUT := 0.5
const _HANDSHAKE_TIMEOUT := 3.0
const _USUAL_BYTES := 2048
const _NO_TOKEN := "it runs, but there is no token at %s. Give the game and the server the same ARBRIDGE_HOME"
const _MAX_UNSENT_BYTES := 4 * 1024 * 1024

## Whether the handshake is over.
var open := false
## Whether this attempt has ended.
var closed := false
## Why it ended, if there is more to say than that no server answers.
var problem := ""
## Whether it ended because the login was refused.
var refused := false

var _address: Address
var _has_password: bool
var _lookup := IP.RESOLVER_INVALID_ID
var _tcp := StreamPeerTCP.new()
var _reached := false
var _zmtp: Zmtp
var _deadline := INF


func _init(address: Address) -> void:
	var password := address.password()
	_address = address
	_has_password = not password.is_empty()
	_zmtp = Zmtp.new(address.user(), password)
	if address.host.is_valid_ip_address():
		_connect(address.host)
	else:
		_lookup = IP.resolve_hostname_queue_item(address.host, IP.TYPE_IPV4)


## The messages that have arrived.
func receive() -> Array[PackedByteArray]:
	var messages: Array[PackedByteArray] = []
	if not _reached:
		_poll_connecting()
	if _reached and not closed:
		var bytes := PackedByteArray() if _zmtp.backlogged else _read()
		if bytes or _zmtp.backlogged:
			messages = _zmtp.receive(bytes)
			open = _zmtp.stage == Zmtp.Stage.OPEN
			_deadline = Clock.now() + _HANDSHAKE_TIMEOUT
			if _zmtp.error:
				refused = _zmtp.refused
				close(_zmtp.error)
	if not open and not closed and Clock.now() > _deadline:
		close("it does not answer" if _reached else "")
	return messages


## Queues a message for [method flush].
func send(message: PackedByteArray) -> void:
	_zmtp.send(message)


## Writes as much as the system takes at once.
func flush() -> void:
	if _zmtp.outgoing.is_empty() or closed or not _reached:
		return
	var result := _tcp.put_partial_data(_zmtp.outgoing)
	_zmtp.outgoing = _zmtp.outgoing.slice(result[1])
	if result[0] != OK:
		close()
	elif _zmtp.outgoing.size() > _MAX_UNSENT_BYTES:
		close("it has stopped reading")


func close(reason := "") -> void:
	problem = reason
	closed = true
	open = false
	_tcp.disconnect_from_host()
	_end_lookup()


# Usually one system call, which also tells of a closed connection. Polling first would take four more.
func _read() -> PackedByteArray:
	var result := _tcp.get_partial_data(_USUAL_BYTES)
	var bytes: PackedByteArray = result[1]
	if result[0] != OK:
		close()
	elif bytes.size() == _USUAL_BYTES:
		var waiting := _tcp.get_available_bytes()
		if waiting > 0:
			bytes.append_array(_tcp.get_partial_data(waiting)[1])
	return bytes


func _poll_connecting() -> void:
	if _lookup != IP.RESOLVER_INVALID_ID:
		_poll_lookup()
	if closed or _lookup != IP.RESOLVER_INVALID_ID:
		return
	_tcp.poll()
	if _tcp.get_status() == StreamPeerTCP.STATUS_CONNECTED and not _has_password:
		# A server that has only just started has written its token by now.
		close("" if _address.password() else _NO_TOKEN % _address.token_path())
	elif _tcp.get_status() == StreamPeerTCP.STATUS_CONNECTED:
		_reached = true
		_tcp.set_no_delay(true)
		_deadline = Clock.now() + _HANDSHAKE_TIMEOUT
	elif _tcp.get_status() != StreamPeerTCP.STATUS_CONNECTING:
		close()


func _poll_lookup() -> void:
	if IP.get_resolve_item_status(_lookup) == IP.RESOLVER_STATUS_WAITING:
		return
	var found := IP.get_resolve_item_addresses(_lookup)
	_end_lookup()
	if found.is_empty():
		close("its name is unknown")
	else:
		_connect(found[0])


func _end_lookup() -> void:
	if _lookup != IP.RESOLVER_INVALID_ID:
		IP.erase_resolve_item(_lookup)
		_lookup = IP.RESOLVER_INVALID_ID


func _connect(ip: String) -> void:
	_deadline = Clock.now() + _CONNECT_TIMEOUT
	if _tcp.connect_to_host(ip, _address.port) != OK:
		close()
