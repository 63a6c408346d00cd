extends RefCounted
## Where the server is, and how to log in there.

const DEFAULT_PORT := 24816
const _PATTERN := "^(?:tcp://)?([A-Za-z0-9][A-Za-z0-9._-]*)(?::([0-9]{1,5}))?$"
const _MAX_PASSWORD_BYTES := 255

var host := "127.0.0.1"
var port := DEFAULT_PORT
## Whether the host is this machine.
var loopback := true
## Empty for a local client.
var pairing_code := ""
## Why this address cannot be used; empty if it can.
var error := ""


func _init(endpoint: String, code: String) -> void:
	pairing_code = code.strip_edges()
	var parts := RegEx.create_from_string(_PATTERN).search(endpoint.strip_edges() if endpoint else host)
	if parts:
		host = "127.0.0.1" if parts.strings[1].to_lower() == "localhost" else parts.strings[1]
		port = int(parts.strings[2]) if parts.strings[2] else DEFAULT_PORT
		loopback = host.is_valid_ip_address() and host.begins_with("127.")
	if not parts or port < 1 or port > 65535:
		error = 'An endpoint must look like tcp://HOST:PORT, not "%s".' % endpoint
	elif pairing_code.to_utf8_buffer().size() > _MAX_PASSWORD_BYTES:
		error = "That is too long for a pairing code, which looks like 7K2M-9QXD."
	elif not loopback and pairing_code.is_empty():
		error = "%s is another machine: give the pairing code that `arbridge serve --lan` prints." % self


func _to_string() -> String:
	return "tcp://%s:%d" % [host, port]


func user() -> String:
	return "paired" if pairing_code else "local"


## The pairing code, or this run's token. Empty if there is no token.
func password() -> PackedByteArray:
	if pairing_code:
		return pairing_code.to_utf8_buffer()
	var file := FileAccess.open(token_path(), FileAccess.READ)
	return file.get_buffer(_MAX_PASSWORD_BYTES) if file else PackedByteArray()


func token_path() -> String:
	var home := OS.get_environment("ARBRIDGE_HOME")
	if home.is_empty():
		home = OS.get_environment("USERPROFILE" if OS.has_feature("windows") else "HOME")
		home = home.path_join(".arbridge")
	return home.path_join("tokens/%d" % port)
