using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace Arbridge.Core
{
    /// <summary>Linux and macOS, which agree on the numbers used here.</summary>
    internal sealed class PosixProcess : ChildProcess
    {
        const int NoHang = 1, NotExecutable = 8, NotPermitted = 13;

        int _id;

        public PosixProcess(IReadOnlyList<string> command)
        {
            var variables = Environment.GetEnvironmentVariables().Cast<DictionaryEntry>();
            IntPtr[] environment = Strings(variables.Select(each => $"{each.Key}={each.Value}"));
            IntPtr[] arguments = Strings(command);
            try
            {
                int error = posix_spawn(out _id, arguments[0], IntPtr.Zero, IntPtr.Zero, arguments, environment);
                if (error == NotPermitted) throw new IOException("it is not marked as executable; run chmod +x on it");
                if (error == NotExecutable) throw new IOException("it was built for another system");
                if (error != 0) throw new IOException($"system error {error}");
            }
            finally
            {
                foreach (IntPtr text in arguments.Concat(environment)) Marshal.FreeHGlobal(text);
            }
        }

        public override bool HasEnded()
        {
            if (_id != 0 && waitpid(_id, out _, NoHang) != 0) _id = 0;
            return _id == 0;
        }

        [DllImport("libc")]
        internal static extern int getpid();

        [DllImport("libc")]
        static extern int posix_spawn(out int id, IntPtr path, IntPtr actions, IntPtr attributes, IntPtr[] arguments,
            IntPtr[] environment);

        [DllImport("libc")]
        static extern int waitpid(int id, out int status, int options);

        static IntPtr[] Strings(IEnumerable<string> texts) => texts.Select(text =>
        {
            byte[] bytes = Encoding.UTF8.GetBytes(text + "\0");
            IntPtr memory = Marshal.AllocHGlobal(bytes.Length);
            Marshal.Copy(bytes, 0, memory, bytes.Length);
            return memory;
        }).Append(IntPtr.Zero).ToArray();
    }
}
