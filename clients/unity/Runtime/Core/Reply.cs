using System.Collections.Generic;
using System.Linq;
using Arbridge.Core;

namespace Arbridge
{
    /// <summary>The answer to a command.</summary>
    public sealed class Reply
    {
        internal Reply(string code, string error) => (Code, Error) = (code, error);

        internal Reply(Slice bytes)
        {
            Limits.Require(bytes.Length <= Limits.ReplyBytes, "a reply is too long");
            var message = new MessageReader(bytes);
            Id = message["id"].Integer();
            Ok = message["ok"].Bool();
            if (!Ok)
            {
                (Code, Error) = (message["code"].Text().ToText(), message["error"].Text().ToText());
                return;
            }
            MessageReader result = message["result"];
            if (result.TryFind("unmirror", out _)) Alignment = new Alignment(result);
            if (result.Tree(1) is Dictionary<string, object> values) Result = values;
        }

        public bool Ok { get; }

        /// <summary>
        /// Why it failed: "invalid", "forbidden", "rate", "failed", or "disconnected" if no server answered.
        /// </summary>
        public string Code { get; } = "";

        /// <summary>Why it failed, for a person.</summary>
        public string Error { get; } = "";

        /// <summary>As docs/protocol.md lists it: bools, doubles, strings, lists and dictionaries.</summary>
        public IReadOnlyDictionary<string, object> Result { get; } = new Dictionary<string, object>();

        /// <summary>After teaching, the object's name.</summary>
        public string Name => Result.TryGetValue("name", out object name) ? name as string : null;

        /// <summary>After teaching, how the object would be tracked better; often empty.</summary>
        public IEnumerable<string> Advice => Items("advice").OfType<string>();

        /// <summary>After listing, the stored objects. A size is in metres, and 0 if it is not known.</summary>
        public IEnumerable<(string Name, bool IsActive, float Size)> Objects =>
            Items("objects").OfType<Dictionary<string, object>>().Select(each => (
                each.TryGetValue("name", out object name) ? name as string : null,
                each.TryGetValue("active", out object active) && active is true,
                each.TryGetValue("size", out object size) && size is double metres ? (float)metres : 0));

        /// <summary>After aligning, the fit, which is in use already.</summary>
        public Alignment Alignment { get; }

        internal long Id { get; }

        IEnumerable<object> Items(string key) =>
            Result.TryGetValue(key, out object items) && items is List<object> list ? list : Enumerable.Empty<object>();
    }
}
