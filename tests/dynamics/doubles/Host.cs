// Takes one tab-separated command a line, and answers with name-and-value lines and then an empty one.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using Microsoft.Xrm.Sdk;

static class Host
{
    const int MostJobs = 50;
    static readonly Dataverse Tenant = new Dataverse();

    static void Main(string[] arguments)
    {
        Console.InputEncoding = Console.OutputEncoding = new UTF8Encoding(false);
        CultureInfo.CurrentCulture = new CultureInfo("fr-CA"); // its decimal comma must not reach the JSON
        Tenant.Now = Time(arguments[0]);
        for (string line; (line = Console.ReadLine()) != null; Console.WriteLine())
        {
            try
            {
                Obey(line.Split('\t'));
            }
            catch (InvalidPluginExecutionException error)
            {
                Console.WriteLine($"error\t{error.Message}");
            }
        }
    }

    static void Obey(string[] words)
    {
        switch (words[0])
        {
            case "configure":
                Tenant.Unsecure = words[1];
                Tenant.Secure = words[2];
                break;
            case "save":
                var target = new Entity(words[1], new Guid(words[2]));
                foreach (var column in words.Skip(3).Select(word => word.Split(new[] { '=' }, 3)))
                    target[column[0]] = Value(column[1], column[2]);
                Tenant.Save(target);
                break;
            case "before-call": // counted from now, among the plug-in's calls to Dataverse
                Tenant.BeforeCall[Tenant.Calls + int.Parse(words[1])] = () => Obey(words.Skip(2).ToArray());
                break;
            case "next-job":
                var before = Tenant.Calls;
                Tenant.Jobs.Dequeue()();
                Console.WriteLine($"calls\t{Tenant.Calls - before}");
                break;
            case "all-jobs":
                for (var done = 0; Tenant.Jobs.Count > 0; done++)
                {
                    if (done == MostJobs) throw new Exception("The steps loop.");
                    Tenant.Jobs.Dequeue()();
                }
                break;
            case "show":
                Print(Tenant.Rows[new Guid(words[1])].Attributes.Where(column => column.Key.StartsWith("wwz_")));
                break;
            case "custom-api":
                var call = new Execution(Tenant);
                call.InputParameters["RequirementId"] = Guid.ParseExact(words[1], "D");
                call.InputParameters["Start"] = Time(words[2]);
                call.InputParameters["End"] = Time(words[3]);
                Tenant.Plugin("CheckWeather").Execute(call);
                Print(call.OutputParameters);
                break;
            default:
                throw new ArgumentException(words[0]);
        }
    }

    static object Value(string type, string text)
    {
        switch (type)
        {
            case "str": return text;
            case "float": return double.Parse(text, CultureInfo.InvariantCulture);
            case "int": return new OptionSetValue(int.Parse(text));
            case "datetime": return Time(text);
            default: return new EntityReference(type, new Guid(text));
        }
    }

    static DateTime Time(string text) => DateTimeOffset.Parse(text, CultureInfo.InvariantCulture).UtcDateTime;

    static void Print(IEnumerable<KeyValuePair<string, object>> values)
    {
        foreach (var pair in values.Where(each => each.Value != null))
            Console.WriteLine($"{pair.Key}\t{(pair.Value as DateTime?)?.ToString("o") ?? pair.Value}");
    }
}
