using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;

namespace Arbridge.Core
{
    /// <summary>
    /// The server that <c>arbridge bundle</c> makes, run for as long as the game wants it. It reports through a small
    /// file, and ends by itself when that file or the game's process goes. Nothing here ever waits for it.
    /// </summary>
    public sealed class BundledServer : IDisposable
    {
        const double PollSeconds = 0.1, LongestHandOver = 3;
        const int MostStatusBytes = 64 * 1024;

        // Those told to end that may not have yet, and so may still hold the camera.
        static readonly List<ChildProcess> Leaving = new List<ChildProcess>();

        readonly string _program, _statusFile;
        readonly string[] _arguments;
        readonly double _startBy = Clock.Now + LongestHandOver;
        ChildProcess _process;
        double _nextPoll;
        bool _isOver;

        /// <param name="arguments">For <c>arbridge serve</c>, one to an item.</param>
        /// <param name="scratchFolder">One of this user's own, for the status file.</param>
        public BundledServer(string folder, IEnumerable<string> arguments, string scratchFolder)
        {
            _program = Path.GetFullPath(Path.Combine(folder, "arbridge" + ChildProcess.Extension));
            _statusFile = Path.GetFullPath(Path.Combine(scratchFolder, $"arbridge-{Guid.NewGuid():N}.status"));
            _arguments = arguments.Where(each => !string.IsNullOrEmpty(each)).ToArray();
        }

        /// <summary>Where it listens; 0 until it does.</summary>
        public int Port { get; private set; }

        /// <summary>What it is busy with, for a person.</summary>
        public string Note { get; private set; } = "The server is starting.";

        /// <summary>Why it could not start or has ended; null while it runs. It is not started again.</summary>
        public string Problem { get; private set; }

        /// <summary>Starts it, and after that reads its news. Call it each frame while no states are coming.</summary>
        public void Poll()
        {
            if (_isOver || Clock.Now < _nextPoll) return;
            _nextPoll = Clock.Now + PollSeconds;
            Leaving.RemoveAll(each => each.HasEnded());
            if (_process != null) Follow();
            else if (Leaving.Count == 0 || Clock.Now > _startBy) Start();
        }

        public void Dispose()
        {
            _isOver = true;
            if (_process != null) Leaving.Add(_process);
            _process = null;
            // On Windows it fails if the server is writing at that very moment.
            if (!TryFile(() => File.Delete(_statusFile))) TryFile(() => File.Delete(_statusFile));
        }

        void Start()
        {
            try
            {
                if (!File.Exists(_program)) throw new IOException("there is no such file; 'arbridge bundle' makes it");
                Directory.CreateDirectory(Path.GetDirectoryName(_statusFile));
                new FileStream(_statusFile, FileMode.CreateNew).Dispose();
                string game = ChildProcess.OwnId.ToString(CultureInfo.InvariantCulture);
                string[] command =
                    { _program, "--parent", game, "--status", _statusFile, "serve", "--port", "0", "--no-preview" };
                _process = ChildProcess.Start(command.Concat(_arguments).ToArray());
            }
            catch (TypeLoadException)  // No such library, or no such function in it.
            {
                Fail($"Cannot start {_program}: this platform cannot start programs.");
            }
            catch (Exception error) when (error is IOException or UnauthorizedAccessException)
            {
                Fail($"Cannot start {_program}: {error.Message.TrimEnd('.')}.");
            }
        }

        void Follow()
        {
            bool hasEnded = _process.HasEnded();  // Asked first, so that its last words are in the file by now.
            string news = "", error = null;
            TryFile(() =>
            {
                using var file =
                    new FileStream(_statusFile, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete);
                news = Encoding.UTF8.GetString(new BinaryReader(file).ReadBytes(MostStatusBytes));
            });
            foreach (string line in news.Substring(0, news.LastIndexOf('\n') + 1).Split('\n'))
            {
                int gap = Math.Max(line.IndexOf(' '), 0);
                (string word, string text) = (line.Substring(0, gap), line.Substring(gap).Trim());
                if (word == "port" && ushort.TryParse(text, out ushort port)) Port = port;
                else if (word == "note") Note = text;
                else if (word == "error") error = text;
            }
            if (error != null) Fail("The server stopped: " + error);
            else if (hasEnded) Fail("The server stopped.");
        }

        void Fail(string problem)
        {
            Problem = problem;
            Dispose();
        }

        static bool TryFile(Action work)
        {
            try
            {
                work();
                return true;
            }
            catch (Exception error) when (error is IOException or UnauthorizedAccessException)
            {
                return false;
            }
        }
    }
}
