using System;
using System.Globalization;
using System.IO;
using System.Net;
using System.Text;
using System.Text.RegularExpressions;

namespace Arbridge.Core
{
    /// <summary>Where a client connects, and how it logs in there.</summary>
    public sealed class Address
    {
        public const int DefaultPort = 24816;
        const int MostPasswordBytes = 255;
        const string EndpointVariable = "ARBRIDGE_ENDPOINT";

        readonly string _code;

        /// <param name="endpoint">HOST, HOST:PORT or tcp://HOST:PORT. If empty, ARBRIDGE_ENDPOINT or else this
        /// machine.</param>
        /// <param name="pairingCode">What <c>arbridge serve --lan</c> prints. If empty, ARBRIDGE_PAIRING_CODE or else
        /// none.</param>
        /// <exception cref="ArgumentException">With a message for a person.</exception>
        public Address(string endpoint = null, string pairingCode = null)
            : this(Given(endpoint, EndpointVariable) ?? "127.0.0.1", Given(pairingCode, "ARBRIDGE_PAIRING_CODE"),
                DefaultPort) { }

        Address(string endpoint, string code, int port)
        {
            Match match = Regex.Match(endpoint, "^(?:tcp://)?([A-Za-z0-9][A-Za-z0-9._-]{0,252})(?::([0-9]{1,5}))?$");
            if (!match.Success)
                throw new ArgumentException($"An endpoint must look like tcp://HOST:PORT, not '{endpoint}'.");
            Host = match.Groups[1].Value;
            Port = match.Groups[2].Success ? int.Parse(match.Groups[2].Value, CultureInfo.InvariantCulture) : port;
            if (Port < 1 || Port > 65535) throw new ArgumentException($"The port must be from 1 to 65535, not {Port}.");
            if (Host.Equals("localhost", StringComparison.OrdinalIgnoreCase)) Numeric = IPAddress.Loopback;
            else if (IPAddress.TryParse(Host, out IPAddress numeric)) Numeric = numeric;

            _code = code;
            if (!IsPaired && (Numeric == null || !IPAddress.IsLoopback(Numeric)))
                throw new ArgumentException(
                    $"{this} is another machine: give the pairing code that 'arbridge serve --lan' prints.");
            if (IsPaired && Encoding.UTF8.GetByteCount(_code) > MostPasswordBytes)
                throw new ArgumentException("That is too long for a pairing code, which looks like 7K2M-9QXD.");
        }

        public string Host { get; }

        public int Port { get; }

        public bool IsPaired => _code != null;

        /// <summary>Null if <see cref="Host"/> has to be looked up.</summary>
        internal IPAddress Numeric { get; }

        internal static string Home
        {
            get
            {
                string home = Environment.GetEnvironmentVariable("ARBRIDGE_HOME");
                if (!string.IsNullOrEmpty(home)) return home;
                return Path.Combine(Environment.GetFolderPath(Environment.SpecialFolder.UserProfile), ".arbridge");
            }
        }

        internal string TokenPath => Path.Combine(Home, "tokens", Port.ToString(CultureInfo.InvariantCulture));

        /// <summary>Whether an endpoint has been chosen, by this setting or in the environment.</summary>
        public static bool IsGiven(string endpoint) => Given(endpoint, EndpointVariable) != null;

        /// <summary>A server on this machine, whatever the environment says.</summary>
        public static Address Local(int port) => new Address("127.0.0.1", null, port);

        public override string ToString() => $"tcp://{Host}:{Port}";

        /// <summary>
        /// A new login, or null if no server has left a token. Each run has its own, so it is read each time.
        /// </summary>
        internal Zmtp LogIn()
        {
            if (IsPaired) return new Zmtp("paired", Encoding.UTF8.GetBytes(_code));
            if (!File.Exists(TokenPath)) return null;
            // On Windows, any stricter sharing would keep a new server from replacing the file.
            using var file =
                new FileStream(TokenPath, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete);
            return new Zmtp("local", new BinaryReader(file).ReadBytes(MostPasswordBytes));
        }

        static string Given(string value, string variable)
        {
            if (string.IsNullOrWhiteSpace(value)) value = Environment.GetEnvironmentVariable(variable);
            return string.IsNullOrWhiteSpace(value) ? null : value.Trim();
        }
    }
}
