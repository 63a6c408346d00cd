using System.Collections.Generic;
using System.IO;

namespace Arbridge.Core
{
    /// <summary>
    /// A program started with no shell, pipe or console. It goes straight to the operating system, on Mono too, because
    /// System.Diagnostics.Process cannot be relied on under IL2CPP.
    /// </summary>
    internal abstract class ChildProcess
    {
        static bool IsWindows => Path.DirectorySeparatorChar == '\\';

        public static string Extension => IsWindows ? ".exe" : "";

        public static int OwnId => IsWindows ? WindowsProcess.GetCurrentProcessId() : PosixProcess.getpid();

        /// <summary>The first time that this is true, the system also gets back what it kept of the process.</summary>
        public abstract bool HasEnded();

        /// <param name="command">The program's path, then its arguments.</param>
        /// <exception cref="IOException">With the cause.</exception>
        public static ChildProcess Start(IReadOnlyList<string> command) =>
            IsWindows ? new WindowsProcess(command) : (ChildProcess)new PosixProcess(command);
    }
}
