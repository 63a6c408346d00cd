using System;
using System.IO;
using System.Net;
using System.Net.Sockets;

namespace Arbridge.Core
{
    /// <summary>
    /// One TCP connection that speaks <see cref="Zmtp"/>. No call waits longer than <see cref="WaitMilliseconds"/>.
    /// </summary>
    internal sealed class Connection : IDisposable
    {
        public const int WaitMilliseconds = 10;
        const int MostUnsentBytes = 16 * 1024 * 1024, PieceBytes = 1024;

        readonly Socket _socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);

        public Connection(Zmtp zmtp) => Zmtp = zmtp;

        public Zmtp Zmtp { get; }

        public void BeginConnect(IPEndPoint server)
        {
            _socket.NoDelay = true;
            _socket.Blocking = false;
            try
            {
                _socket.Connect(server);
            }
            catch (SocketException error)
                when (error.SocketErrorCode is SocketError.WouldBlock or SocketError.InProgress) { }
        }

        /// <summary>True once connecting has ended. If it failed, the next read or write throws.</summary>
        public bool AwaitConnected() => _socket.Poll(WaitMilliseconds * 1000, SelectMode.SelectWrite);

        /// <summary>For once connecting has ended. A socket that has failed is readable, with nothing to read.</summary>
        public bool HasFailed => _socket.Poll(0, SelectMode.SelectRead) && _socket.Available == 0;

        /// <summary>Waits a little for bytes and takes in all that have come. False if there were none.</summary>
        public bool Fill()
        {
            if (!_socket.Poll(WaitMilliseconds * 1000, SelectMode.SelectRead)) return false;
            ByteQueue incoming = Zmtp.Incoming;
            int before = incoming.Count;
            do
            {
                Slice room = incoming.Room(1);
                int count = _socket.Receive(room.Bytes, room.Start, room.Length, SocketFlags.None,
                    out SocketError error);
                if (error == SocketError.WouldBlock) break;
                if (error != SocketError.Success || count == 0)
                {
                    if (incoming.Count > before) break;  // Its last words may say why.
                    throw new EndOfStreamException();
                }
                incoming.Filled(count);
            }
            while (incoming.Count < Limits.MessageBytes && _socket.Available > 0);
            return incoming.Count > before;
        }

        /// <summary>Sends as much as the socket takes now.</summary>
        public void Flush()
        {
            ByteQueue outgoing = Zmtp.Outgoing;
            if (outgoing.Count > MostUnsentBytes) throw new TimeoutException();
            // Mono's Send spins until all is sent, even on a non-blocking socket, so it gets only what is sure to fit.
            while (outgoing.Count > 0 && _socket.Poll(0, SelectMode.SelectWrite))
            {
                Slice unsent = outgoing.Waiting;
                int piece = Math.Min(unsent.Length, PieceBytes);
                int count = _socket.Send(unsent.Bytes, unsent.Start, piece, SocketFlags.None, out SocketError error);
                if (error == SocketError.WouldBlock) return;
                if (error != SocketError.Success) throw new SocketException((int)error);
                outgoing.Take(count);
            }
        }

        public void Dispose() => _socket.Dispose();
    }
}
