using System;
using System.IO;
using System.Net;
using System.Net.Sockets;

namespace Arbridge.Core
{
    /// <summary>One TCP connection that speaks <see cref="Zmtp"/>. No call waits longer than <see cref="WaitMilliseconds"/>.</summary>
    internal sealed class Connection : IDisposable
    {
        public const int WaitMilliseconds = 10;
        const int MostUnsentBytes = 1024 * 1024;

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
            catch (SocketException error) when (error.SocketErrorCode is SocketError.WouldBlock or SocketError.InProgress) { }
        }

        /// <summary>True once connecting has ended. If it failed, the next <see cref="Flush"/> throws.</summary>
        public bool AwaitConnected() => _socket.Poll(WaitMilliseconds * 1000, SelectMode.SelectWrite);

        /// <summary>Waits a little for bytes and takes in all that have come. False if there were none.</summary>
        public bool Fill()
        {
            if (!_socket.Poll(WaitMilliseconds * 1000, SelectMode.SelectRead)) return false;
            ByteQueue incoming = Zmtp.Incoming;
            int before = incoming.Count;
            do
            {
                Slice room = incoming.Room(1);
                int count = _socket.Receive(room.Bytes, room.Start, room.Length, SocketFlags.None, out SocketError error);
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

        public void Flush()
        {
            Slice unsent = Zmtp.Outgoing.Waiting;
            if (unsent.Length == 0) return;
            if (unsent.Length > MostUnsentBytes) throw new TimeoutException();
            int count = _socket.Send(unsent.Bytes, unsent.Start, unsent.Length, SocketFlags.None, out SocketError error);
            if (error != SocketError.Success && error != SocketError.WouldBlock) throw new SocketException((int)error);
            Zmtp.Outgoing.Take(Math.Max(count, 0));
        }

        public void Dispose() => _socket.Dispose();
    }
}
