using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using Arbridge.Core;

/// <summary>
/// Lets Python read, set and call anything in this process: msgpack in base 64, one request or answer to a line.
/// </summary>
static class Remote
{
    const BindingFlags Members =
        BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic
        | BindingFlags.FlattenHierarchy;

    static readonly List<object> Handles = new List<object>();
    static readonly Type[] Types = Directory.GetFiles(AppContext.BaseDirectory, "*.dll").Select(Assembly.LoadFrom)
        .Append(typeof(Remote).Assembly).SelectMany(each => each.GetTypes()).ToArray();

    static void Main(string[] arguments)
    {
        CultureInfo.DefaultThreadCurrentCulture = CultureInfo.CurrentCulture = new CultureInfo(arguments[1]);
        UnityEngine.Resources.Package = arguments[0];
        UnityEngine.Engine.EnterPlay();
        var answer = new MessageWriter();
        while (Console.ReadLine() is string line)
        {
            var request = (List<object>)new MessageReader(new Slice(Convert.FromBase64String(line))).Tree();
            try
            {
                object result =
                    Perform((string)request[0], Read(request[1], typeof(object)), (string)request[2],
                        (List<object>)request[3]);
                Write(answer.Begin("result").Key("value"), result);
            }
            catch (Exception error)
            {
                error = (error as TargetInvocationException)?.InnerException ?? error;
                answer.Begin("error").Key("value").Text($"{error.GetType().Name}: {error.Message}\n{error.StackTrace}");
            }
            Console.WriteLine(Convert.ToBase64String(answer.Message.ToArray()));
        }
    }

    static object Perform(string verb, object target, string name, List<object> arguments)
    {
        if (verb == "type") return Types.First(each => each.Name == name);
        Type type = target as Type ?? target.GetType();
        MemberInfo[] members = verb == "new" ? type.GetConstructors(Members) : type.GetMember(name, Members);
        switch (verb, members[0])
        {
            case ("get", FieldInfo field): return field.GetValue(target);
            case ("get", PropertyInfo property): return property.GetValue(target);
            case ("get", _): return "(method)";
            case ("set", FieldInfo field): field.SetValue(target, Read(arguments[0], field.FieldType)); return null;
            case ("set", PropertyInfo property): property.SetValue(target,
                Read(arguments[0], property.PropertyType)); return null;
            default: return Call(members, target, arguments);
        }
    }

    static object Call(MemberInfo[] overloads, object target, List<object> arguments)
    {
        MethodBase method = overloads.Cast<MethodBase>()
            .First(each => !each.IsGenericMethod && (each.IsPublic || !each.IsConstructor)
            && each.GetParameters().Length >= arguments.Count
                && each.GetParameters().Skip(arguments.Count).All(rest => rest.IsOptional));
        object[] values = method.GetParameters()
            .Select((each, i) => i < arguments.Count ? Read(arguments[i], each.ParameterType) : each.DefaultValue)
                .ToArray();
        return method is ConstructorInfo constructor ? constructor.Invoke(values) : method.Invoke(target, values);
    }

    static object Read(object value, Type type)
    {
        type = Nullable.GetUnderlyingType(type) ?? type;
        switch (value)
        {
            case null: return null;
            case Dictionary<string, object> map:
                return map.TryGetValue("$", out object handle)
                    ? Handles[(int)(double)handle] : map.ToDictionary(each => each.Key, each =>
                        (float)(double)each.Value);
            case List<object> fields when type.IsValueType: return Call(type.GetConstructors(), null, fields);
            case List<object> items:
                Type item = type.GetElementType() ?? type.GenericTypeArguments[0];
                var array = Array.CreateInstance(item, items.Count);
                for (int i = 0; i < items.Count; i++) array.SetValue(Read(items[i], item), i);
                return array;
            default: return type.IsEnum
                ? Enum.Parse(type, $"{value}") : Convert.ChangeType(value, type, CultureInfo.InvariantCulture);
        }
    }

    static void Write(MessageWriter to, object value)
    {
        if (value is null or string or Enum) to.Text(value?.ToString());
        else if (value is bool flag) to.Bool(flag);
        else if (value is float or double) to.Number(Convert.ToDouble(value));
        else if (value.GetType().IsPrimitive) to.Integer(Convert.ToInt64(value));
        else if (value is byte[] bytes) to.Map(1).Text("bytes").Text(Convert.ToBase64String(bytes));
        else if (value is IEnumerable || value.GetType().IsValueType)
        {
            // A struct goes as the list of its fields.
            object[] items = (value as IEnumerable)?.Cast<object>().ToArray()
                ?? value.GetType().GetFields(Members & ~BindingFlags.Static).Select(field => field.GetValue(value))
                    .ToArray();
            to.Array(items.Length);
            foreach (object item in items) Write(to, item);
        }
        else
        {
            if (!Handles.Contains(value)) Handles.Add(value);
            to.Map(1).Text("$").Integer(Handles.IndexOf(value));
        }
    }
}
