using System.Collections.Generic;

namespace Arbridge.Core
{
    /// <summary>All that the link's thread and the game's thread share. The newest state wins: none queues.</summary>
    internal sealed class Mailbox
    {
        readonly object _lock = new object();
        readonly Queue<byte[]> _commands = new Queue<byte[]>();
        readonly List<Reply> _replies = new List<Reply>();
        Snapshot _ready = new Snapshot(), _front = new Snapshot();
        bool _isFresh;
        int _sessions, _session;
        string _problem;

        public volatile Extras Wants;
        public volatile bool IsStopping;

        /// <summary>The link's thread decodes into this.</summary>
        public Snapshot Back { get; private set; } = new Snapshot();

        public void Open()
        {
            lock (_lock) (_session, _problem) = (++_sessions, null);
        }

        public void Close(string problem)
        {
            lock (_lock)
            {
                (_session, _problem, _isFresh) = (0, problem, false);
                _commands.Clear();
            }
        }

        public void Publish()
        {
            lock (_lock) (_ready, Back, _isFresh) = (Back, _ready, true);
        }

        public void Deliver(Reply reply)
        {
            lock (_lock)
                if (_replies.Count < Limits.OpenCommands) _replies.Add(reply);
        }

        public bool TryTakeCommand(out byte[] command)
        {
            lock (_lock) return _commands.TryDequeue(out command);
        }

        /// <summary>False if that session has ended: a command never reaches a later one by accident.</summary>
        public bool TryPost(int session, byte[] command)
        {
            lock (_lock)
            {
                if (session == 0 || session != _session) return false;
                _commands.Enqueue(command);
                return true;
            }
        }

        /// <summary>
        /// For the game's thread. The session is 0 while there is none; the state is null unless it is new.
        /// </summary>
        public (int Session, string Problem, Snapshot State) Collect(Queue<Reply> replies)
        {
            lock (_lock)
            {
                foreach (Reply reply in _replies) replies.Enqueue(reply);
                _replies.Clear();
                if (!_isFresh) return (_session, _problem, null);
                (_front, _ready, _isFresh) = (_ready, _front, false);
                return (_session, _problem, _front);
            }
        }
    }
}
