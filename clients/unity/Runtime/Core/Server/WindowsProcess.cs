using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.RegularExpressions;

namespace Arbridge.Core
{
    internal sealed class WindowsProcess : ChildProcess
    {
        const int NoWindow = 0x08000000, StillRunning = 0x102;

        IntPtr _handle;

        public WindowsProcess(IReadOnlyList<string> command)
        {
            var startup = new StartupInfo { Size = Marshal.SizeOf<StartupInfo>() };
            var line = new StringBuilder(CommandLine(command));  // Windows may write to it.
            if (!CreateProcessW(command[0], line, IntPtr.Zero, IntPtr.Zero, false, NoWindow, IntPtr.Zero, IntPtr.Zero,
                ref startup, out var started))
                throw new IOException($"Windows error {Marshal.GetLastWin32Error()}");
            CloseHandle(started.Thread);
            _handle = started.Process;
        }

        /// <summary>
        /// Quoted so that the C runtime splits it into the same words: backslashes count only before a quote.
        /// </summary>
        public static string CommandLine(IEnumerable<string> words) =>
            string.Join(" ",
                words.Select(word => '"' + Regex.Replace(word, @"\\+(?=""|\z)", "$0$0").Replace("\"", "\\\"") + '"'));

        public override bool HasEnded()
        {
            if (_handle == IntPtr.Zero) return true;
            if (WaitForSingleObject(_handle, 0) == StillRunning) return false;
            CloseHandle(_handle);
            _handle = IntPtr.Zero;
            return true;
        }

        [DllImport("kernel32")]
        internal static extern int GetCurrentProcessId();

        [DllImport("kernel32", CharSet = CharSet.Unicode, ExactSpelling = true, SetLastError = true)]
        static extern bool CreateProcessW(string program, StringBuilder commandLine, IntPtr processAttributes,
            IntPtr threadAttributes, bool inheritHandles, int flags, IntPtr environment, IntPtr folder,
            ref StartupInfo startup, out ProcessInformation started);

        [DllImport("kernel32")]
        static extern int WaitForSingleObject(IntPtr handle, int milliseconds);

        [DllImport("kernel32")]
        static extern bool CloseHandle(IntPtr handle);

        [StructLayout(LayoutKind.Sequential)]
        internal struct StartupInfo
        {
            public int Size;
            public IntPtr Reserved, Desktop, Title;
            public int X, Y, Width, Height, Columns, Rows, Fill, Flags;
            public short ShowWindow, ReservedBytes;
            public IntPtr ReservedData, Input, Output, Error;
        }

        [StructLayout(LayoutKind.Sequential)]
        struct ProcessInformation
        {
            public IntPtr Process, Thread;
            public int ProcessId, ThreadId;
        }
    }
}
