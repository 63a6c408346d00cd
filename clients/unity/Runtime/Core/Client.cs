using System;
using System.Collections.Generic;

namespace Arbridge.Core
{
    /// <summary>
    /// The whole client, with no engine in it. Use it from one thread: <see cref="Start"/> it, and each frame call
    /// <see cref="Update"/>, take the changes from <see cref="World"/> and call <see cref="Core.Commands.Complete"/>.
    /// It never waits for the network, and runs no caller's code anywhere else.
    /// </summary>
    public sealed class Client : IDisposable
    {
        readonly Queue<Reply> _replies = new Queue<Reply>();
        Link _link;
        int _session;

        public Client() => Commands = new Commands(World);

        public World World { get; } = new World();

        public Commands Commands { get; }

        public Extras Wants { get; set; }

        /// <summary>Why the last attempt to connect failed, and what to do about it; null if it did not.</summary>
        public string Problem { get; private set; }

        /// <summary>A line for a person: the problem, or how things stand.</summary>
        public string Status => Problem ?? World.Source switch
        {
            _ when _link == null => "Not started.",
            _ when !World.IsConnected => "Connecting.",
            _ when World.Sequence == 0 => "The server is starting.",
            SourceStatus.Waiting => "The server is waiting for its camera.",
            SourceStatus.Ended => "The server's video has ended.",
            _ => "Connected.",
        };

        /// <summary>Connects, and keeps connecting after any failure until it is stopped.</summary>
        public void Start(Address address)
        {
            if (_link != null) Stop();
            _link = new Link(address, Wants);
        }

        /// <summary>Ends the thread, releases all buttons and fails open commands. It can be started again.</summary>
        public void Stop()
        {
            _link?.Dispose();
            (_link, _session, Problem) = (null, 0, null);
            World.Disconnect();
            World.ForgetCounters();
            World.Advance(Clock.Now);
            Commands.Abandon();
        }

        /// <summary>
        /// Takes in the newest state and moves the poses on to the present. True if there was a new state.
        /// </summary>
        public bool Update()
        {
            Mailbox mailbox = _link?.Mailbox;
            Snapshot state = mailbox == null ? null : Collect(mailbox);
            double now = Clock.Now;
            Commands.Exchange(mailbox, _session, _replies, now);
            World.Advance(now);
            return state != null;
        }

        public void Dispose() => Stop();

        Snapshot Collect(Mailbox mailbox)
        {
            mailbox.Wants = Wants;
            (int session, string problem, Snapshot state) = mailbox.Collect(_replies);
            if (session != _session)
            {
                World.Disconnect();
                if (session != 0) World.Connect();
                _session = session;
            }
            if (state != null) World.Apply(state);
            Problem = problem;
            return state;
        }
    }
}
