// A part of the camera's picture, through a mask. The pass has no LightMode, so the built-in pipeline and URP both draw it.
Shader "Hidden/Arbridge/Picture"
{
    Properties
    {
        _MainTex ("Picture", 2D) = "white" {}
        _MaskTex ("Mask", 2D) = "white" {}
        _Color ("Tint", Color) = (1, 1, 1, 1)
        _PictureRect ("Part of the picture", Vector) = (0, 0, 1, 1)
        _Cutoff ("Least alpha", Float) = 0
        _ZWrite ("Write depth", Float) = 0
    }
    SubShader
    {
        Tags { "Queue" = "Transparent" "RenderType" = "Transparent" "IgnoreProjector" = "True" }
        Blend SrcAlpha OneMinusSrcAlpha, One OneMinusSrcAlpha
        ZWrite [_ZWrite]
        Cull Off

        Pass
        {
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #include "UnityCG.cginc"

            sampler2D _MainTex;
            sampler2D _MaskTex;
            half4 _Color;
            float4 _PictureRect;
            half _Cutoff;

            struct appdata
            {
                float4 vertex : POSITION;
                float2 uv : TEXCOORD0;
                UNITY_VERTEX_INPUT_INSTANCE_ID
            };

            struct v2f
            {
                float4 vertex : SV_POSITION;
                float2 uv : TEXCOORD0;
                UNITY_VERTEX_OUTPUT_STEREO
            };

            v2f vert(appdata v)
            {
                v2f o;
                UNITY_SETUP_INSTANCE_ID(v);
                UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(o);
                o.vertex = UnityObjectToClipPos(v.vertex);
                o.uv = v.uv;
                return o;
            }

            half4 frag(v2f i) : SV_Target
            {
                half3 picture = tex2D(_MainTex, _PictureRect.xy + i.uv * _PictureRect.zw).rgb;
                half alpha = _Color.a * tex2D(_MaskTex, i.uv).r;
                clip(alpha - _Cutoff);
                return half4(picture * _Color.rgb, alpha);
            }
            ENDCG
        }
    }
}
