using System.Collections.Generic;
using System.Text.RegularExpressions;
using UnityEngine;
using UnityEngine.Rendering;

namespace Arbridge
{
    /// <summary>
    /// Text and dots in the world, which a headset shows, with no need of a canvas or another package. It is seen from
    /// −z, in front of everything. Each frame: <see cref="Begin"/>, draw, <see cref="End"/>.
    /// </summary>
    public sealed class WorldPanel : ITeachCanvas
    {
        // A TextMesh's line is a tenth of its font size times its character size high.
        const int FontSize = 64, Order = short.MaxValue - 1;
        const float LineHeight = FontSize / 10f;
#if UNITY_2022_2_OR_NEWER
        const string BuiltInFont = "LegacyRuntime.ttf";
#else
        const string BuiltInFont = "Arial.ttf";
#endif
        static readonly Regex LongLine = new Regex(@"(?=.{61})(.{1,60}) ");
        static readonly Color Ground = new Color(0.02f, 0.03f, 0.06f, 0.85f);

        readonly List<(TextMesh Mesh, string Text)> _lines = new List<(TextMesh, string)>();
        readonly List<Vector3> _vertices = new List<Vector3>();
        readonly List<Vector2> _uvs = new List<Vector2>();
        readonly List<Color> _colours = new List<Color>();
        readonly List<int> _triangles = new List<int>();
        GameObject _root;
        Material _material;
        Mesh _mesh;
        Vector2 _picture;
        int _lineCount;

        /// <param name="height">In the parent's units.</param>
        /// <param name="lens">Gives it the picture's shape.</param>
        public void Begin(Transform parent, float height, Lens lens)
        {
            if (_root == null) Create(parent);
            _root.transform.localScale = Vector3.one * height;
            _picture = lens.IsKnown ? new Vector2(lens.Width, lens.Height) : new Vector2(16, 9);
            _lineCount = 0;
            _vertices.Clear();
            _uvs.Clear();
            _colours.Clear();
            _triangles.Clear();
        }

        /// <summary>Centred. The size, and the way down, are shares of the panel's height.</summary>
        public void Line(string text, float down, float size, Color colour)
        {
            if (string.IsNullOrEmpty(text)) return;
            if (_lineCount == _lines.Count) _lines.Add((CreateLine(), null));
            TextMesh line = Write(_lineCount++, text);
            (line.color, line.characterSize) = (colour, size / LineHeight);
            line.transform.localPosition = new Vector3(0, 0.5f - down, 0);
        }

        /// <summary>At a pixel of the picture. The first one also brings a dark ground.</summary>
        public void Dot(Vector2 pixel, float size, Color colour)
        {
            if (_vertices.Count == 0) AddSquare(Vector2.zero, _picture / _picture.y / 2, Ground, 0);
            AddSquare((pixel - _picture / 2) / _picture.y, new Vector2(size, size) / 2, colour, 1);
        }

        public void End()
        {
            for (int i = _lineCount; i < _lines.Count; i++) Write(i, "");
            _mesh.Clear();
            _mesh.SetVertices(_vertices);
            _mesh.SetUVs(0, _uvs);
            _mesh.SetColors(_colours);
            _mesh.SetTriangles(_triangles, 0);
        }

        public void Destroy()
        {
            if (_root != null) Object.Destroy(_root);
            if (_material != null) Object.Destroy(_material);
            if (_mesh != null) Object.Destroy(_mesh);
            (_root, _material, _mesh) = (null, null, null);
            _lines.Clear();
        }

        TextMesh Write(int index, string text)
        {
            TextMesh line = _lines[index].Mesh;
            if (_lines[index].Text != text) (line.text, _lines[index]) = (LongLine.Replace(text, "$1\n"), (line, text));
            return line;
        }

        void AddSquare(Vector2 centre, Vector2 half, Color colour, float roundness)
        {
            for (int corner = 0; corner < 6; corner++) _triangles.Add(_vertices.Count + corner % 3 + corner / 3);
            for (int corner = 0; corner < 4; corner++)
            {
                var side = new Vector2(corner % 2 * 2 - 1, corner / 2 * 2 - 1);
                _vertices.Add(centre + side * half);
                _uvs.Add(side * roundness);
                _colours.Add(colour);
            }
        }

        void Create(Transform parent)
        {
            Destroy();
            _root = new GameObject("arbridge panel") { layer = parent.gameObject.layer };
            _root.transform.SetParent(parent, false);
            _root.AddComponent<MeshFilter>().sharedMesh = _mesh = new Mesh();
            _material = new Material(Resources.Load<Shader>("Arbridge/Dots"));
            Dress(_root.AddComponent<MeshRenderer>(), _material, Order);
        }

        TextMesh CreateLine()
        {
            var holder = new GameObject("Line") { layer = _root.layer };
            holder.transform.SetParent(_root.transform, false);
            var renderer = holder.AddComponent<MeshRenderer>();
            var line = holder.AddComponent<TextMesh>();
            (line.font, line.fontSize, line.richText) =
                (Resources.GetBuiltinResource<Font>(BuiltInFont), FontSize, false);
            (line.anchor, line.alignment) = (TextAnchor.MiddleCenter, TextAlignment.Center);
            Dress(renderer, line.font.material, Order + 1);
            return line;
        }

        static void Dress(MeshRenderer renderer, Material material, int order) =>
            (renderer.sharedMaterial, renderer.sortingOrder, renderer.shadowCastingMode) =
                (material, order, ShadowCastingMode.Off);
    }
}
