using System;
using System.IO;
using Arbridge.Core;
using UnityEngine;

namespace Arbridge
{
    // The server that ships with a game, so that its players never install Python.
    public sealed partial class ARBridge
    {
        BundledServer _server;
        int _serverPort;

        /// <summary>Null if a server is to be looked for at an address instead.</summary>
        string BundleFolder()
        {
            if (string.IsNullOrWhiteSpace(serverFolder) || Address.IsGiven(endpoint)) return null;
            string beside = Application.platform switch
            {
                RuntimePlatform.OSXPlayer => Path.Combine(Application.dataPath, "Resources"),
                RuntimePlatform.WindowsPlayer or RuntimePlatform.LinuxPlayer =>
                    Path.GetDirectoryName(Application.dataPath),
                _ => Application.isEditor ? Path.GetDirectoryName(Application.dataPath) : null,
            };
            if (beside == null) return null;
            string folder = Path.Combine(beside, serverFolder.Trim());
            // While a game is being made, a server in a terminal does as well.
            return Application.isEditor && !Directory.Exists(folder) ? null : folder;
        }

        bool TryStartServer()
        {
            if (!(BundleFolder() is string folder)) return false;
            _server = new BundledServer(folder, serverArguments, Application.temporaryCachePath);
            _serverPort = 0;
            return true;
        }

        void FollowServer()
        {
            if (_server == null || Sequence > 0) return;
            _server.Poll();
            if (_server.Problem != null)
            {
                _setupProblem = _server.Problem;
                Close();
            }
            else if (_server.Port != _serverPort) _client.Start(Address.Local(_serverPort = _server.Port));
        }
    }
}
