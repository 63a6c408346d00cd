using System;
using System.Linq;
using System.Security.Authentication;
using System.Text;
using static Arbridge.Core.Limits;

namespace Arbridge.Core
{
    /// <summary>
    /// A ZeroMQ DEALER's side of ZMTP 3.0 with a PLAIN login (rfc.zeromq.org/spec/23 and 24), apart from any socket.
    /// </summary>
    internal sealed class Zmtp
    {
        enum Awaiting { Greeting, Welcome, Ready, Messages }

        const int GreetingBytes = 64;
        const byte MoreFlag = 1, LongFlag = 2, CommandFlag = 4;

        public readonly ByteQueue Incoming = new ByteQueue(), Outgoing = new ByteQueue();

        readonly byte[] _hello;
        Awaiting _awaiting;

        public Zmtp(string user, byte[] password)
        {
            _hello = Join(Short("HELLO"), Short(user), new[] { (byte)password.Length }, password);
            var greeting = new byte[GreetingBytes];
            (greeting[0], greeting[9], greeting[10]) = (0xff, 0x7f, 3);
            Encoding.ASCII.GetBytes("PLAIN").CopyTo(greeting, 12);
            Outgoing.Add(new Slice(greeting));
        }

        public bool IsLoggedIn => _awaiting == Awaiting.Messages;

        public void Send(Slice message) => Frame(0, message);

        /// <summary>The next whole message in <see cref="Incoming"/>. Answers the handshake on the way.</summary>
        /// <exception cref="AuthenticationException">The login was refused.</exception>
        public bool TryReceive(out Slice message)
        {
            message = default;
            if (_awaiting == Awaiting.Greeting && !TryGreet()) return false;
            while (TryFrame(out byte flags, out message))
            {
                bool isCommand = (flags & CommandFlag) != 0;
                if (!IsLoggedIn) LogIn(isCommand, message);
                else if (!isCommand) return true;
            }
            return false;
        }

        bool TryGreet()
        {
            const string stranger = "this is no ZeroMQ 4 server";
            Require(Incoming.Count == 0 || Incoming[0] == 0xff, stranger);
            if (Incoming.Count < GreetingBytes) return false;
            Require(Incoming[9] == 0x7f && Incoming[10] >= 3, stranger);
            Require(Incoming.Take(GreetingBytes).After(12).StartsWith("PLAIN\0"),
                "this server asks for no PLAIN login");
            Frame(CommandFlag, new Slice(_hello));
            _awaiting = Awaiting.Welcome;
            return true;
        }

        void LogIn(bool isCommand, Slice body)
        {
            // libzmq's ERROR is malformed, so whatever is not the next step counts as a refusal.
            if (!isCommand || !body.StartsWith(_awaiting == Awaiting.Welcome ? "\u0007WELCOME" : "\u0005READY"))
                throw new AuthenticationException();
            if (_awaiting++ != Awaiting.Welcome) return;
            byte[] type = Property("Socket-Type", Encoding.ASCII.GetBytes("DEALER"));
            Frame(CommandFlag,
                new Slice(Join(Short("INITIATE"), type, Property("Identity", Guid.NewGuid().ToByteArray()))));
        }

        bool TryFrame(out byte flags, out Slice body)
        {
            (flags, body) = (Incoming.Count > 0 ? Incoming[0] : default, default);
            Require((flags & MoreFlag) == 0, "a message has several parts");
            int header = (flags & LongFlag) != 0 ? 9 : 2;
            if (Incoming.Count < header) return false;
            ulong length = 0;
            for (int i = 1; i < header; i++) length = length << 8 | Incoming[i];
            Require(length <= MessageBytes, "a message is over 16 MiB");
            if (Incoming.Count - header < (int)length) return false;
            body = Incoming.Take(header + (int)length).After(header);
            return true;
        }

        void Frame(byte flags, Slice body)
        {
            bool isLong = body.Length > byte.MaxValue;
            Outgoing.Add(isLong ? (byte)(flags | LongFlag) : flags);
            for (int shift = isLong ? 56 : 0; shift >= 0; shift -= 8) Outgoing.Add((byte)((long)body.Length >> shift));
            Outgoing.Add(body);
        }

        static byte[] Short(string ascii) => Encoding.ASCII.GetBytes((char)ascii.Length + ascii);

        static byte[] Property(string name, byte[] value) =>
            Join(Short(name), new byte[] { 0, 0, 0, (byte)value.Length }, value);

        static byte[] Join(params byte[][] parts) => parts.SelectMany(part => part).ToArray();
    }
}
