using System;
using System.IO;
using System.IO.MemoryMappedFiles;
using System.Runtime.InteropServices;
using System.Threading;
using static Arbridge.Core.Limits;

namespace Arbridge.Core
{
    /// <summary>The server's camera pictures, in a file that both sides map.</summary>
    internal sealed class Ring : IDisposable
    {
        public const int Slots = 3;
        const int Magic = 'A' | 'R' << 8 | 'B' << 16 | 'R' << 24, Version = 1, StampsAt = 32, PixelsAt = 64;

        readonly FileStream _file;
        readonly MemoryMappedFile _map;
        readonly MemoryMappedViewAccessor _view;
        readonly IntPtr _memory;
        readonly int _width, _height;

        public Ring(string path, int width, int height)
        {
            (Path, _width, _height) = (path, width, height);
            try
            {
                // Asked before opening, because opening a pipe would never return.
                Require(new FileInfo(path).Length >= PixelsAt + Slots * 4L * width * height, "the ring is too short");
                // IL2CPP opens a path exclusively, and Mono keeps map names to itself: hence a stream and no name.
                _file = new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete);
                _map = MemoryMappedFile.CreateFromFile(_file, null, 0, MemoryMappedFileAccess.Read,
                    HandleInheritability.None, true);
                _view = _map.CreateViewAccessor(0, 0, MemoryMappedFileAccess.Read);
                _memory = _view.SafeMemoryMappedViewHandle.DangerousGetHandle();
                int Field(int index) => Marshal.ReadInt32(_memory, index * sizeof(int));
                Require((Field(0), Field(1), Field(2), Field(3), Field(4)) == (Magic, Version, width, height, Slots),
                    "this is no ring");
            }
            catch
            {
                Dispose();
                throw;
            }
        }

        public string Path { get; }

        /// <summary>Copies a state's picture, turned bottom row first. False if it has been overwritten.</summary>
        public bool TryRead(int slot, long sequence, Picture into)
        {
            Require(into.Width == _width && into.Height == _height, "the picture does not fit the ring");
            if (Stamp(slot) != sequence) return false;
            int rowBytes = _width * 4, bytes = rowBytes * _height;
            if (into.Rgba.Length != bytes) into.Rgba = new byte[bytes];
            IntPtr row = _memory + PixelsAt + slot * bytes;
            for (int at = bytes - rowBytes; at >= 0; at -= rowBytes, row += rowBytes)
                Marshal.Copy(row, into.Rgba, at, rowBytes);
            return Stamp(slot) == sequence;
        }

        public void Dispose()
        {
            _view?.Dispose();
            _map?.Dispose();
            _file?.Dispose();
        }

        long Stamp(int slot)
        {
            Thread.MemoryBarrier();
            long stamp = Marshal.ReadInt64(_memory, StampsAt + slot * sizeof(long));
            Thread.MemoryBarrier();
            return stamp;
        }
    }
}
